// The path of every call: record it, and hand it to the driver.
#include <cstdio>

#include "api/driver.h"
#include "capture/channel/sender.h"
#include "capture/guest/cl/hooks.h"
#include "capture/guest/entry_points.h"
#include "capture/guest/finished_events.h"
#include "capture/guest/gl/hooks.h"
#include "capture/guest/limits.h"
#include "capture/guest/linking.h"
#include "capture/guest/pointers.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

[[gnu::always_inline]] inline void sendInputs(Call& call, MessageKind kind) {
    if (call.function->has(api::kHasPointers)) attachInputs(call);
    if (call.function->has(api::kExternal)) call.noteUnfaithful("it uses an object or code that a capture cannot hold");
    call.send(kind);
}

// One message, sent before the driver runs.
[[gnu::always_inline]] inline void runRecorded(Call& call, void* driver, const uint64_t* slots) {
    sendInputs(call, MessageKind::Call);
    setInDriver(true);
    const uint64_t result = call.function->invoke(driver, slots);
    setInDriver(false);
    if (!result) return;
    call.setResult(result);
    sendMessage(MessageKind::Result, {bytesOf(result)});
}

bool isRecordedAtEntry(const api::Function& function) {
    return !function.has(api::kHasResults) || function.has(api::kOrderedAtEntry);
}

// Two messages; `returned` runs before the second.
template <class Returned>
[[gnu::noinline]] void runForResults(Call& call, void* driver, const uint64_t* slots, const size_t& infoBytes,
                                     Returned returned) {
    const Outputs outputs(call);
    sendInputs(call, MessageKind::CallEnter);
    call.setResult(call.function->invoke(driver, slots));
    if (call.function->has(api::kQuery)) narrowLimits(call);
    hookReturnedFunction(call);
    outputs.attach(call, infoBytes);
    returned();
    call.send(MessageKind::CallLeave);
}

[[gnu::noinline]] void runClWithHooks(Call& call, void* driver, uint64_t* slots) {
    ClHooks hooks(call, slots);
    if (isRecordedAtEntry(*call.function))
        runRecorded(call, driver, slots);
    else
        runForResults(call, driver, slots, hooks.infoBytes(), [&] { hooks.returned(); });
    hooks.recorded();
}

}  // namespace

uint64_t intercept(Fn id, uint64_t* slots) {
    const api::Function& function = api::function(id);
    void* const driver = api::driverFunction(id);
    if (!driver) {
        std::fprintf(stderr, "gpuscope: the program called %s, which no installed library has\n", function.name);
        return 0;
    }
    if (thisThread.insideCall || !channelOpen()) return function.invoke(driver, slots);
    const InsideCall inside(true);
    Call call(function, slots);
    if (id == Fn::clSetKernelArg) {
        runRecorded(call, driver, slots);
    } else if (function.api == api::Api::Cl) {
        runClWithHooks(call, driver, slots);
    } else {
        beforeGlCall(call);
        isRecordedAtEntry(function) ? runRecorded(call, driver, slots) : runForResults(call, driver, slots, 0, [] {});
        afterGlCall(call);
    }
    if (function.event != api::EventKind::None) finishEvent(call);
    return call.result();
}

}  // namespace gpuscope::capture
