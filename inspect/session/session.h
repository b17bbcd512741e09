// An open capture: its events and runs, and what a replay of it finds. For one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replay/protocol/event_state.h"
#include "storage/capture_file.h"

namespace gpuscope::inspect {

using storage::CallId;
using storage::EventId;

struct Event {
    EventId id{};
    CallId call{};
    std::string kind;  // draw, dispatch, clear, copy, upload, readback or swap.
    std::string function;
    uint64_t frame = 0;
    uint32_t process = 0, thread = 0, context = 0;
    std::optional<int64_t> debugGroup;
};

struct DebugGroup {
    std::optional<int64_t> parent;
    std::string name;
};

enum class When : uint8_t { Before, After };

class Worker;

class Session {
public:
    explicit Session(const std::string& path);
    ~Session();

    storage::CaptureFile& file() const { return *file_; }

    uint64_t eventCount() const;
    // Throws, naming the range, when there is no such event.
    Event event(EventId id) const;
    std::vector<Event> events(EventId first, size_t count) const;
    // The event of the call, or else the last one before it.
    std::optional<EventId> eventAtOrBefore(CallId call) const;
    std::map<int64_t, DebugGroup> debugGroups() const;

    // The newest run with that name or on that chip (under any of the chip's names), a complete one if there is any.
    // With no name, that of all Radeons. Throws, saying how to add one, when there is none.
    storage::Run radeonRun(const std::optional<std::string>& name) const;
    // What that run's driver could not do for the event, or for the calls since the event before.
    std::vector<std::string> replayProblems(storage::RunId run, EventId event) const;

    // These replay on this machine's own driver, in a worker that stays alive: going forward continues from where it
    // is, and answers are cached. They throw when the replay crashes, hangs or is cancelled.
    const replay::EventState& state(EventId event);
    std::shared_ptr<const replay::Contents> contents(EventId event, const replay::ContentsRequest& request,
                                                     When when = When::After);
    // The events that read or write the resource, in order. The first use replays the whole capture.
    std::vector<replay::ResourceUse> uses(const std::string& resource);

    // Set it where no contents will be asked for. State then comes from a replay that leaves out draws and launches.
    bool needsOnlyState = false;

    // Called about ten times a second while a replay runs. Returning false cancels it.
    std::function<bool(uint64_t call, uint64_t end)> onProgress;

private:
    struct Cache;

    Worker& workerAtOrBefore(uint64_t call, bool skipsDraws = false);

    std::unique_ptr<storage::CaptureFile> file_;
    std::unique_ptr<Worker> worker_;
    bool workerSkipsDraws_ = false;
    std::unique_ptr<Cache> cache_;
};

}  // namespace gpuscope::inspect
