// Packs a primitive's quads into waves, runs the pixel shader, and hands its exports to the targets.
#pragma once

#include "vgpu/graphics/rasteriser.h"
#include "vgpu/graphics/targets.h"

namespace gpuscope::vgpu {

class PixelStage : public QuadSink {
public:
    explicit PixelStage(const Draw& draw);

    // The draw is a driver's pass that eliminates fast clears, and its pixels are not to be shaded.
    bool onlyExpandsClears() const { return onlyExpandsClears_; }
    uint64_t passed() const { return passed_; }

    void begin(const Primitive& primitive, bool isFront, uint32_t layer) override;
    void add(const Quad& quad) override;
    void end() override;

private:
    struct Input {
        uint32_t parameter;  // kNoParameter or more where it has its default.
        uint32_t defaultValue;
        bool isFlat;
        bool isSpriteCoordinate;
    };
    struct Output {
        ColorTarget target;
        uint32_t exported;
    };

    void loadInputs(Wave& wave) const;
    Channels colorOf(uint32_t target, size_t lane);
    bool passesTests(size_t lane, bool isShaded);

    StageWave wave_;
    std::vector<decode::Descriptor> targets_;
    DepthStencil depthStencil_;
    std::vector<Output> outputs_;
    std::vector<Input> inputs_;
    uint32_t spriteControl_;
    uint32_t allocatedInputs_;
    uint32_t loadedInputs_;
    uint32_t colorFormats_;
    uint32_t depthFormat_;
    float centre_;
    bool facesAreIntegers_;
    bool testsEarly_;
    bool exportsDepth_;
    bool exportsStencil_;
    bool onlyExpandsClears_;

    std::vector<Pixel> pixels_;
    std::array<std::pair<uint64_t, Channels>, 8> unpacked_{};  // The last compressed export to each target.
    bool isFront_ = true;
    uint32_t layer_ = 0;
    uint64_t passed_ = 0;
};

}  // namespace gpuscope::vgpu
