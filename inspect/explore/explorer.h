// A capture that is kept open and asked about one event after another. For one thread at a time.
#pragma once

#include "inspect/explore/event_report.h"
#include "inspect/session/call_text.h"

namespace gpuscope::inspect {

class RadeonRun;

class Explorer {
public:
    explicit Explorer(const std::string& path);
    ~Explorer();

    Session& session() { return session_; }
    CallPrinter& calls() { return calls_; }

    // Null for no name.
    RadeonRun* radeonRun(const std::string& name);

    // Throws only when there is no such event or run. A replay that fails or is cancelled leaves the hardware's side.
    EventReport report(const Selection& selection);

    // One of a run's. Throws when there is no such submission.
    const Submission& submission(const std::string& run, uint64_t number);

    // The memory that the selected draw saw; null when there is no such draw. It must not leave this thread.
    std::shared_ptr<const SubmissionMemory> memoryAt(const Selection& selection);

private:
    RadeonRun& runNamed(const std::string& name);
    void addStates(EventReport& report);
    void addRun(EventReport& report);
    void addDraw(EventReport& report);
    HardwareEvent hardwareAt(const Selection& selection);

    Session session_;
    CallPrinter calls_;
    std::map<std::string, std::unique_ptr<RadeonRun>> runs_;
};

}  // namespace gpuscope::inspect
