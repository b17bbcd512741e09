// All that is known of one event on one run, as plain values that any thread may read. Each gap has its reason.
#pragma once

#include "inspect/resources/draw_resources.h"
#include "inspect/shaders/shader_usage.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {

struct Selection {
    EventId event{};
    std::string run;               // Its name; empty for none.
    std::optional<uint32_t> draw;  // Of the event's hardware draws; absent for the main one.

    bool operator==(const Selection&) const = default;
};

struct AnalysedShader {
    explicit AnalysedShader(Shader analysed);

    Shader shader;
    ShaderUsage usage;
    std::vector<uint32_t> wavesByVgprs;  // The occupancy that each number of vector registers would give, from 0.
};

struct EventReport {
    Selection selection;
    std::optional<Event> event;  // Absent for a dump or a shader file.
    std::string call;

    std::optional<replay::EventState> state;
    std::string whyNoState;
    std::vector<SourceFile> sources;
    std::vector<EventTexture> textures;

    std::string driver;  // Who made the hardware's side: "Mesa 22.3.6 on a virtual polaris10", or a file's name.
    std::optional<HardwareEvent> hardware;  // Its memory pointers are null.
    std::string whyNoHardware;
    std::optional<uint32_t> draw;
    std::string whyNoDraw;

    DrawResources resources;
    std::vector<AnalysedShader> shaders;

    // What the same instructions used in the draw or dispatch before. Null where that ran other shaders.
    std::optional<EventId> earlierEvent;
    DrawResources earlier;
    const BoundDescriptor* earlierOf(const BoundDescriptor& descriptor) const;
    const ConstantBuffer* earlierOf(const ConstantBuffer& buffer) const;

    // The fragment or compute shader, or else the last.
    size_t mainShader() const;
    std::optional<size_t> shaderOf(decode::HardwareStage stage) const;
};

// Both throw for a file that cannot be read. With no chip, a dump's is guessed and an object names its own.
EventReport reportOnDump(const std::string& path, const decode::Chip* chip, std::optional<uint32_t> draw);
EventReport reportOnShaders(const std::string& path, const decode::Chip* chip);

}  // namespace gpuscope::inspect
