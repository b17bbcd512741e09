// The shaders that a run's draws and dispatches started: the code that the packets point at, with the driver's NIR.
#pragma once

#include "inspect/hardware/hardware_event.h"
#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

class RunShaders {
public:
    // Parses all that the driver printed in the run.
    RunShaders(storage::CaptureFile& file, const storage::Run& run, const decode::Chip& chip);

    // In pipeline order. One whose code was not recorded has no instructions, and a note that says so.
    std::vector<Shader> ofDraw(const EventDraw& draw) const;

    // Each distinct shader of the run, less the driver's own, named after the event that first used it.
    std::vector<Shader> ofRun(const RunData& data) const;

private:
    struct Match;

    std::vector<Shader> ofDraw(const EventDraw& draw, bool byApplication) const;
    Shader readShader(const EventDraw& draw, const decode::ShaderLaunch& launch) const;
    std::optional<Match> findMatch(const Shader& shader, const decode::ShaderLaunch& launch, bool byApplication,
                                   std::string_view programName) const;

    decode::Chip chip_;
    std::string driver_;
    decode::DriverLog log_;
};

}  // namespace gpuscope::inspect
