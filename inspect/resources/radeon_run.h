// The events of a capture as one run's Radeon saw them. Keep one for as long as its events are looked at.
#pragma once

#include "inspect/resources/draw_resources.h"
#include "inspect/session/session.h"
#include "inspect/shaders/run_shaders.h"

namespace gpuscope::inspect {

class RadeonRun {
public:
    // Takes the run that Session::radeonRun gives for the name, and throws as it does.
    RadeonRun(Session& session, const std::optional<std::string>& name);

    const storage::Run& run() const { return run_; }
    const RunData& data() const { return data_; }
    // Read on first use.
    const RunShaders& shaders() const;

    HardwareEvent hardware(const Event& event);
    HardwareEvent hardware(std::span<const Submission> submissions) { return hardware_.submissions(submissions); }

    // As HardwareEvent::draw, but its error also says what kept the driver from drawing.
    const EventDraw& draw(const Event& event, const HardwareEvent& hardware, std::optional<uint32_t> index) const;

    // Names come from a replay on this machine's driver. If that fails, they are left out and `problems` says why.
    DrawResources resources(const Event& event, const EventDraw& draw);
    // As findResources, with the order of blocks taken from the NIR of this run.
    DrawResources resources(const EventDraw& draw, const replay::EventState* api) const;

private:
    Session& session_;
    storage::Run run_;
    RunData data_;
    HardwareRun hardware_;
    mutable std::optional<RunShaders> shaders_;
};

}  // namespace gpuscope::inspect
