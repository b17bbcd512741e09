#include "capture/guest/cl/watches.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include "capture/guest/host_memory.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

struct Watch {
    Watch(cl_event watched, const HostRange& memory, std::function<void()> onComplete)
        : event(watched), range(memory), record(std::move(onComplete)) {
        DRIVER(clRetainEvent)(event);
    }
    ~Watch() { DRIVER(clReleaseEvent)(event); }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    cl_int status() const {
        return api::clInfo<cl_int>(DRIVER(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    cl_event event;
    HostRange range;
    std::function<void()> record;
};

// Users copy a list before they change it, so that the driver is never called, even to release, under the lock.
using WatchList = std::vector<std::shared_ptr<Watch>>;

struct Watches {
    std::mutex mutex;
    WatchList downloads, uploads;
};

constinit std::atomic<int> openUserEvents = 0;

WatchList copyOf(const WatchList& list) {
    const std::lock_guard lock(immortal<Watches>().mutex);
    return list;
}

}  // namespace

void stopWatching(const HostRange& range) {
    Watches& watches = immortal<Watches>();
    WatchList dropped;
    const std::lock_guard lock(watches.mutex);
    const auto overlaps = [&](const auto& watched) { return watched->range.overlaps(range); };
    std::ranges::copy_if(watches.downloads, std::back_inserter(dropped), overlaps);
    std::erase_if(watches.downloads, overlaps);
}

void watch(cl_event event, const HostRange& range, std::function<void()> record) {
    stopWatching(range);
    auto added = std::make_shared<Watch>(event, range, std::move(record));
    Watches& watches = immortal<Watches>();
    const std::lock_guard lock(watches.mutex);
    recordOwn(Fn::gpuscopeWatch, range.address);
    watches.downloads.push_back(std::move(added));
}

bool isWatched(const HostRange& range) {
    Watches& watches = immortal<Watches>();
    const std::lock_guard lock(watches.mutex);
    return std::ranges::any_of(watches.downloads, [&](const auto& watched) { return watched->range.overlaps(range); });
}

void recordCompletedWatches(cl_event complete) {
    Watches& watches = immortal<Watches>();
    for (const std::shared_ptr<Watch>& watched : copyOf(watches.downloads)) {
        const cl_int status = watched->event == complete ? CL_COMPLETE : watched->status();
        if (status > CL_COMPLETE) continue;
        // Another thread that has waited too must not return to the program before the data is copied.
        const std::lock_guard lock(watches.mutex);
        if (!std::erase(watches.downloads, watched) || status != CL_COMPLETE) continue;
        recordOwn(Fn::gpuscopeWatchEnded, watched->range.address);
        watched->record();
    }
}

void userEventCreated() { ++openUserEvents; }

bool userEventsOpen() { return openUserEvents > 0; }

void watchUpload(cl_event event, const HostRange& source) {
    auto added = std::make_shared<Watch>(event, source, nullptr);
    Watches& watches = immortal<Watches>();
    const std::lock_guard lock(watches.mutex);
    watches.uploads.push_back(std::move(added));
}

void beforeUserEventSet() {
    Watches& watches = immortal<Watches>();
    const bool last = --openUserEvents <= 0;
    for (const std::shared_ptr<Watch>& upload : copyOf(watches.uploads)) {
        const bool waiting = upload->status() > CL_RUNNING;
        if (waiting && !isWatched(upload->range))
            recordMemory(Fn::gpuscopeWritten, upload->range.address, upload->range.region);
        const std::lock_guard lock(watches.mutex);
        if (last || !waiting) std::erase(watches.uploads, upload);
    }
}

}  // namespace gpuscope::capture
