// All that is known of one event on one run, as plain values that any thread may read. Each gap has its reason.
#pragma once

#include "inspect/explore/earlier_draw.h"
#include "inspect/shaders/shader_usage.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {

struct Selection {
    EventId event{};
    std::string run;               // Its name; empty for none.
    std::optional<uint32_t> draw;  // Of the event's hardware draws; absent for the main one.
    // In place of the event: one of the run's submissions that belongs to none.
    std::optional<uint64_t> submission;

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
    std::optional<Event> event;  // Absent for a file that is no capture, and for a submission of no event.
    std::string call;

    std::optional<replay::EventState> state;
    std::string whyNoState;
    std::vector<SourceFile> sources;
    std::string nvidiaDevice;  // The program's own, where it is NVIDIA's, whose driver gives out an assembly.
    std::vector<EventTexture> textures;
    std::shared_ptr<const TextureMemory> dumpedSurface;  // The bytes of the one texture, where a file has them.

    std::string driver;  // Who made the hardware's side: "Mesa 22.3.6 on a virtual polaris10", or a file's name.
    std::optional<HardwareEvent> hardware;  // Its memory pointers are null.
    std::string whyNoHardware;
    std::optional<uint32_t> readPointer;  // Of a ring's dump: the byte that the hardware had reached.
    std::optional<uint32_t> draw;
    std::string whyNoDraw;

    DrawResources resources;
    std::vector<AnalysedShader> shaders;  // The functions that a kernel calls follow it, with no hardware stage.

    std::optional<EarlierDraw> earlier;

    // The fragment or compute shader, or else the last.
    size_t mainShader() const;
    // The same, unless that is a kernel which leaves nearly all of its work to a function.
    size_t notableShader() const;
    std::optional<size_t> shaderOf(decode::HardwareStage stage) const;
};

}  // namespace gpuscope::inspect
