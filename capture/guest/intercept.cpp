// The path of every call: record it, and hand it to the driver.
#include <cstdio>

#include "api/driver.h"
#include "capture/channel/sender.h"
#include "capture/guest/cl/hooks.h"
#include "capture/guest/entry_points.h"
#include "capture/guest/gl/hooks.h"
#include "capture/guest/limits.h"
#include "capture/guest/linking.h"
#include "capture/guest/pointers.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

void sendInputs(Call& call, MessageKind kind) {
    if (call.function->has(api::kHasPointers)) attachInputs(call);
    if (call.function->has(api::kExternal)) call.noteUnfaithful("it uses an object or code that a capture cannot hold");
    call.send(kind);
}

void runForResults(Call& call, void* driver, const uint64_t* slots, const size_t& infoBytes) {
    const Outputs outputs(call);
    sendInputs(call, MessageKind::CallEnter);
    call.setResult(call.function->invoke(driver, slots));
    if (call.function->has(api::kQuery)) narrowLimits(call);
    if (call.function->result().passing != api::Passing::Value || call.function->result().type == api::Scalar::Address)
        hookReturnedFunction(call);
    outputs.attach(call, infoBytes);
}

uint64_t interceptGl(Call& call, void* driver, const uint64_t* slots) {
    beforeGlCall(call);
    if (call.function->has(api::kHasResults)) {
        runForResults(call, driver, slots, 0);
        call.send(MessageKind::CallLeave);
    } else {
        sendInputs(call, MessageKind::Call);
        setInDriver(true);
        call.function->invoke(driver, slots);
        setInDriver(false);
    }
    afterGlCall(call);
    return call.result();
}

uint64_t interceptCl(Call& call, void* driver, uint64_t* slots) {
    ClHooks hooks(call, slots);
    runForResults(call, driver, slots, hooks.infoBytes());
    hooks.returned();
    call.send(MessageKind::CallLeave);
    hooks.recorded();
    return call.result();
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
    return function.api == api::Api::Cl ? interceptCl(call, driver, slots) : interceptGl(call, driver, slots);
}

}  // namespace gpuscope::capture
