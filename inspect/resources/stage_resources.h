// One stage's resources while they are being worked out, and the steps that do it.
#pragma once

#include "inspect/resources/draw_resources.h"
#include "inspect/shaders/api_layouts.h"

namespace gpuscope::inspect {

// A load whose base address is known.
struct StageRead {
    uint32_t instruction = 0;
    std::optional<uint32_t> descriptor;  // Index in StageResources::descriptors; absent for a load through a pointer.
    decode::GpuAddress base{};
    std::optional<int64_t> offset;
    uint32_t bytes = 0;
    bool isScalar = false;  // Through the scalar cache or, up to Cayman, the constant cache.
};

// Null where the run has none. It is asked only when needed, as it may parse all that the driver printed.
using NirOfStage = std::function<const decode::NirShader*(replay::Stage)>;

struct StageResources {
    const decode::Chip& chip;
    const EventDraw& draw;
    const decode::ShaderLaunch& launch;
    const decode::GpuMemory& memory;
    const replay::EventState* api;
    const NirOfStage& nirOf;

    decode::Program program;
    std::vector<BoundDescriptor> descriptors;
    std::vector<StageRead> reads;
    std::vector<ConstantBuffer> constants;
    std::vector<std::string> problems;

    bool isVliw() const { return chip.generation <= decode::Generation::Cayman; }
    // The API's stages that this one runs.
    std::vector<replay::Stage> apiStages() const;
    // As many as `bytes` holds, up to kMaxConstantBytes.
    std::vector<std::optional<uint32_t>> wordsAt(decode::GpuAddress address, uint64_t bytes) const;
    // Of a uniform block, or of the default one.
    PlacedVariables placeUniforms(const replay::Binding& block, KnownWords words) const;
};

DrawResources findResources(const decode::Chip& chip, const EventDraw& draw, const replay::EventState* api,
                            const NirOfStage& nirOf);

// In this order.
void findDescriptors(StageResources& stage);
void tieToApiObjects(StageResources& stage);
void findConstants(StageResources& stage);

// For the index buffer and the targets, which belong to no stage.
void tieFixedDescriptor(BoundDescriptor& bound, const EventDraw& draw, const replay::EventState& api);

}  // namespace gpuscope::inspect
