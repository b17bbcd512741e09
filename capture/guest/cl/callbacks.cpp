#include "capture/guest/cl/callbacks.h"

#include <memory>

#include "capture/guest/cl/watches.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {

struct Callback {
    void* function;
    void* userData;
    void* deferredFor = nullptr;
};

namespace {

constinit thread_local Callback* buildInProgress = nullptr;

void onEvent(cl_event event, cl_int status, void* data) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
    if (status == CL_COMPLETE) {
        const InsideCall inside(true);
        recordOwn(Fn::gpuscopeEventReached, event);
        recordCompletedWatches(event);
    }
    const InsideCall inside(false);
    reinterpret_cast<void (*)(cl_event, cl_int, void*)>(callback->function)(event, status, callback->userData);
}

void onObject(void* object, void* data) {
    auto* const callback = static_cast<Callback*>(data);
    if (callback == buildInProgress) {
        callback->deferredFor = object;
        return;
    }
    // A build may call back once for each device, so this small record is never freed.
    const InsideCall inside(false);
    reinterpret_cast<void (*)(void*, void*)>(callback->function)(object, callback->userData);
}

}  // namespace

Callback* wrapCallback(const Call& call, uint64_t* slots) {
    const int index = call.function->indexOf("pfn_notify");
    if (index < 0 || !slots[index]) return nullptr;
    auto* const callback = new Callback{call.at<void*>(index), call.at<void*>(index + 1)};
    slots[index] = call.canonical() == Fn::clSetEventCallback ? api::toSlot(&onEvent) : api::toSlot(&onObject);
    slots[index + 1] = api::toSlot(callback);
    if (call.function->has(api::kCompiles)) buildInProgress = callback;
    return callback;
}

void finishCallback(const Call& call, Callback* callback) {
    if (!callback || !call.function->has(api::kCompiles)) return;
    buildInProgress = nullptr;
    if (callback->deferredFor) onObject(callback->deferredFor, callback);
}

}  // namespace gpuscope::capture
