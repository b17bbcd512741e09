#include "capture/guest/cl/hooks.h"

#include "capture/guest/cl/callbacks.h"
#include "capture/guest/cl/included_files.h"
#include "capture/guest/cl/shared_memory.h"
#include "capture/guest/cl/watches.h"
#include "capture/guest/host_memory.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

using api::clInfo;
using api::clInfoList;
using api::clInfoText;
using api::EventKind;

// A device is `used` when it is in a context, and not merely asked about.
void recordDevice(cl_device_id device, bool used) {
    recordOwn(Fn::gpuscopeDevice, device, clInfo<cl_platform_id>(DRIVER(clGetDeviceInfo), device, CL_DEVICE_PLATFORM),
              used, clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_NAME).c_str(),
              clInfoText(DRIVER(clGetDeviceInfo), device, CL_DRIVER_VERSION).c_str());
}

void recordContext(cl_context context) {
    const auto devices = clInfoList<cl_device_id>(DRIVER(clGetContextInfo), context, CL_CONTEXT_DEVICES);
    for (const cl_device_id device : devices) recordDevice(device, true);
    recordOwn(Fn::gpuscopeClContext, context, devices.size(), devices.data());
}

// Lets replay tell which source a binary came from, should the program load it again.
void recordBinaries(const Call& call) {
    const auto program = call.at<cl_program>(0);
    const auto* binaries = call.named<const void* const*>("param_value");
    if (!binaries) return;
    for (const size_t size : clInfoList<size_t>(DRIVER(clGetProgramInfo), program, CL_PROGRAM_BINARY_SIZES))
        if (const void* binary = *binaries++) recordOwn(Fn::gpuscopeClBinary, program, size, binary);
}

bool isMap(Fn id) { return id == Fn::clEnqueueMapBuffer || id == Fn::clEnqueueMapImage || id == Fn::clEnqueueSVMMap; }

// Where a read or an SVM copy delivers to the program's own memory; else null.
const void* destinationOf(const Call& call) {
    const auto* pointer = call.named<const void*>(call.function->event == EventKind::ReadBack ? "ptr" : "dst_ptr");
    return pointer && !isSharedMemory(pointer) ? pointer : nullptr;
}

const void* heldBackSourceOf(const Call& call) {
    return call.function->event == EventKind::Upload && userEventsOpen() ? call.named<const void*>("ptr") : nullptr;
}

}  // namespace

ClHooks::ClHooks(Call& call, uint64_t* slots) : call_(call) {
    const api::Function& function = *call.function;
    if (function.event != EventKind::None) {
        beforeEnqueue(slots);
        return;
    }
    if (const int index = function.has(api::kQuery) ? function.indexOf("param_value_size_ret") : -1; index >= 0) {
        // With both pointers null the call is an error in some drivers, and must stay one.
        if (slots[index])
            infoBytes_ = call.at<const size_t*>(index);
        else if (slots[index - 1])
            slots[index] = api::toSlot(&ownInfoBytes_);
    }
    switch (call.canonical()) {
    case Fn::clBuildProgram:
    case Fn::clCompileProgram: recordIncludedFiles(call); [[fallthrough]];
    case Fn::clLinkProgram:
    case Fn::clSetEventCallback:
    case Fn::clSetMemObjectDestructorCallback:
    case Fn::clSetContextDestructorCallback: callback_ = wrapCallback(call, slots); break;
    case Fn::clCreateSubDevices:
    case Fn::clGetDeviceInfo:
        if (static constinit std::atomic<uint64_t> last = 0; call.at(0) && last.exchange(call.at(0)) != call.at(0))
            recordDevice(call.at<cl_device_id>(0), false);
        break;
    case Fn::clSetUserEventStatus: beforeUserEventSet(); break;
    case Fn::clSVMFree: svmFreed(call.at<const void*>(1)); break;
    case Fn::clEnqueueSVMFree: {
        const auto* pointers = call.at<const void* const*>(2);
        for (const void* pointer : std::span(pointers, readableBytes(pointers, call.at(1) * 8) / 8)) svmFreed(pointer);
        break;
    }
    case Fn::clSetKernelArgSVMPointer:
    case Fn::clSetKernelExecInfo: noteSvmArguments(call); break;
    default: break;
    }
}

void ClHooks::beforeEnqueue(uint64_t* slots) {
    const Fn id = call_.canonical();
    if (id == Fn::clEnqueueUnmapMemObject || id == Fn::clEnqueueSVMUnmap) return beforeClUnmap(call_);
    if (usesFineGrainedSvm()) recordSvmWrites();
    const bool usesHostLater = call_.function->event != EventKind::Dispatch && !isBlocking(call_) &&
                               (isMap(id) || destinationOf(call_) || heldBackSourceOf(call_));
    if (!usesHostLater && !usesFineGrainedSvm()) return;
    const int index = call_.function->indexOf("event");
    if (!slots[index]) slots[index] = api::toSlot(&ownEvent_);
    event_ = api::fromSlot<cl_event*>(slots[index]);
    call_.flag(api::kWatched);
}

bool ClHooks::succeeded() const {
    return call_.function->result().meaning == api::Meaning::Status ? call_.result<cl_int>() == CL_SUCCESS
                                                                    : call_.result() != 0;
}

void ClHooks::returned() {
    if (!succeeded()) call_.flag(api::kNoEvent);
}

void ClHooks::afterEnqueue() {
    if (call_.function->event == EventKind::Dispatch && !event_) return;
    const bool blocking = isBlocking(call_);
    if (isMap(call_.canonical())) {
        afterClMap(call_, blocking ? nullptr : *event_);
    } else if (const void* destination = destinationOf(call_)) {
        const HostRange range = hostRangeOf(call_, destination);
        const auto observe = [range] { recordMemory(Fn::gpuscopeObserved, range.address, range.region); };
        if (blocking) stopWatching(range);
        blocking ? observe() : watch(*event_, range, observe);
    } else if (const void* source = event_ && !blocking ? heldBackSourceOf(call_) : nullptr) {
        watchUpload(*event_, hostRangeOf(call_, source));
    } else if (event_) {
        watchSvmUsedBy(call_, *event_);
    }
    if (ownEvent_) DRIVER(clReleaseEvent)(ownEvent_);
    if (blocking) recordCompletedWatches();
}

void ClHooks::recorded() {
    finishCallback(call_, callback_);
    if (!succeeded()) return;
    if (call_.function->event != EventKind::None) return afterEnqueue();
    switch (call_.canonical()) {
    case Fn::clCreateContext:
    case Fn::clCreateContextFromType: return recordContext(call_.result<cl_context>());
    case Fn::clCreateUserEvent: return userEventCreated();
    case Fn::clSVMAlloc: return afterSvmAlloc(call_);
    case Fn::clGetProgramInfo:
        if (call_.at(1) == CL_PROGRAM_BINARIES) recordBinaries(call_);
        return;
    case Fn::clGetEventInfo:
        if (const auto* status = call_.named<const cl_int*>("param_value");
            call_.at(1) == CL_EVENT_COMMAND_EXECUTION_STATUS && status && *status == CL_COMPLETE) {
            recordOwn(Fn::gpuscopeEventReached, call_.at(0));
            recordCompletedWatches(call_.at<cl_event>(0));
        }
        return;
    case Fn::clFinish:
    case Fn::clWaitForEvents: return recordCompletedWatches();
    default: return;
    }
}

}  // namespace gpuscope::capture
