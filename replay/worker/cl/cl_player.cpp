#include "replay/worker/cl/cl_player.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "api/cl_formats.h"
#include "replay/worker/cl/cl_devices.h"
#include "replay/worker/cl/cl_verify.h"

namespace gpuscope::replay {
namespace {

using api::clInfo;
using api::Fn;

void replaceEvent(cl_event& slot, cl_event event) {
    if (event) DRIVER(clRetainEvent)(event);
    if (slot) DRIVER(clReleaseEvent)(slot);
    slot = event;
}

// Lists are recorded as pairs up to a zero. A partition by counts ends with two, and may have an odd length.
std::vector<uint64_t> propertiesOf(api::Bytes recorded) {
    std::vector<uint64_t> list(recorded.size() / 8 + 2);
    std::ranges::copy(recorded, reinterpret_cast<std::byte*>(list.data()));
    return list;
}

void leaveToTheProgram(cl_command_queue, cl_uint, void**, void*) {}

}  // namespace

std::string clBuildLog(cl_program program) {
    const auto devices = api::clInfoList<cl_device_id>(DRIVER(clGetProgramInfo), program, CL_PROGRAM_DEVICES);
    return devices.empty() ? ""
                           : api::clInfoText(DRIVER(clGetProgramBuildInfo), program, devices[0], CL_PROGRAM_BUILD_LOG);
}

uint64_t ClPlayer::translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) {
    if (!recorded) return 0;
    if (parameter.meaning == api::Meaning::HostPointer) return api::toSlot(playback_.memory.translate(recorded));
    const auto found = objects_.byHandle.find(recorded);
    ClObject* object = found == objects_.byHandle.end() ? nullptr : &found->second;
    usesMissingObject_ |= !object || !object->actual || (object->standsIn && call.function->has(api::kQuery));
    if (!object) return 0;
    if (call.function->has(api::kCreates) ||
        (call.function->event != api::EventKind::None && call.function->event != api::EventKind::ReadBack))
        object->undefined = false;
    return api::toSlot(object->actual);
}

void ClPlayer::define(const api::Parameter&, uint64_t recorded, uint64_t actual) {
    objects_.byHandle[recorded] = {api::fromSlot<void*>(actual), current_->canonical(), current_->number};
}

void ClPlayer::play(const RecordedCall& call) {
    const api::Function& function = *call.function;
    if (function.id == Fn::clGetKernelInfo && call.at(1) == CL_KERNEL_FUNCTION_NAME) matchKernelName(call);
    if (function.has(api::kQuery) && !(playback_.verifier.enabled && isRepeatableClQuery(playback_.verifier, call)))
        return;
    // The program never got past a call that did not return, and replay might not either.
    if (call.record.has(api::kUnfinished) && function.event != api::EventKind::Dispatch) return;
    current_ = &call;
    usesMissingObject_ = false;
    const bool returnsStatus = function.result().meaning == api::Meaning::Status;
    const bool succeeded =
        returnsStatus ? call.result<cl_int>() == CL_SUCCESS : call.result() || call.canonical() == Fn::clSVMFree;
    // A call that failed did nothing, except a build, whose log can be asked for. It may hold any kind of bad argument.
    if (!succeeded && call.canonical() != Fn::clBuildProgram && call.canonical() != Fn::clCompileProgram) return;
    if (!live_.prepare(call)) return;

    const int eventIndex = function.indexOf("event");
    const bool makesEvent = eventIndex >= 0 && function.first[eventIndex].passing == api::Passing::Out;
    cl_event event = nullptr;
    if (makesEvent)
        live_.set(eventIndex, profiles_ || call.at(eventIndex) || call.record.has(api::kWatched) ? &event : nullptr);
    status_ = usesMissingObject_ ? CL_INVALID_VALUE : CL_SUCCESS;
    live_.set(function.arity, returnsStatus ? status_ : 0);
    if (const int index = function.indexOf("errcode_ret"); index >= 0) live_.set(index, &status_);
    if (!usesMissingObject_ && !adapt(call)) live_.invoke();
    if (returnsStatus) status_ = live_.result<cl_int>();
    if (function.has(api::kCompiles)) includedFiles_.reset();

    if (function.has(api::kCreates)) live_.defineResults(call);
    if (profiles_ && function.event != api::EventKind::None) replaceEvent(profiled_, event);
    if (makesEvent) keepEvent(call, event);
    trackMemory(call);
    if (status_ == CL_SUCCESS) track(call);
    if (succeeded) checkStatus(call, status_);
    if (function.has(api::kQuery) && status_ == CL_SUCCESS) verifyClAnswer(playback_.verifier, objects_, call, live_);
}

// Each driver has its own order for clCreateKernelsInProgram, so a program must ask which kernel is which.
void ClPlayer::matchKernelName(const RecordedCall& call) {
    const auto found = objects_.byHandle.find(call.at(0));
    if (found == objects_.byHandle.end() || found->second.createdBy != Fn::clCreateKernelsInProgram) return;
    ClObject& asked = found->second;
    const std::string name = playback_.reader.text(call, 3);
    for (auto& [handle, other] : objects_.byHandle)
        if (other.createdAt == asked.createdAt && kernelNames_[other.actual] == name)
            return std::swap(other.actual, asked.actual);
}

cl_event ClPlayer::playProfiled(const RecordedCall& call) {
    profiles_ = true;
    play(call);
    return std::exchange(profiled_, nullptr);
}

void ClPlayer::checkStatus(const RecordedCall& call, cl_int status) {
    // The call that failed to make the object has been reported; only work that is lost with it is worth a word.
    if (status == CL_SUCCESS || (usesMissingObject_ && call.function->event == api::EventKind::None)) return;
    if (usesMissingObject_) throw std::runtime_error("it uses an object that could not be made");
    const bool build = call.canonical() == Fn::clBuildProgram || call.canonical() == Fn::clCompileProgram;
    throw std::runtime_error(
        fmt::format("failed with {}{}", clStatusName(status), build ? ": " + clBuildLog(live_.at<cl_program>(0)) : ""));
}

void ClPlayer::keepEvent(const RecordedCall& call, cl_event event) {
    if (call.record.has(api::kWatched)) replaceEvent(lastWatched_[call.record.header().thread], event);
    if (const api::Bytes recorded = dataOf(call, call.function->indexOf("event")); recorded.size() == sizeof event)
        define({}, api::loadSlot(api::Scalar::Address, recorded.data()), api::toSlot(event));
    else if (event)
        DRIVER(clReleaseEvent)(event);
}

bool ClPlayer::adaptProgramCall(const RecordedCall& call) {
    const bool foreign = !playback_.verifier.report.sameDriver;
    if (call.canonical() == Fn::clCreateProgramWithBinary) {
        const auto known = sourcesOfBinaries_.find(api::asString(dataOf(call, 4)));
        if (known == sourcesOfBinaries_.end() || known->second.text.empty() || !(foreign || playback_.mode.inspect))
            return false;
        const char* text = known->second.text.c_str();
        live_.set(call.function->arity,
                  DRIVER(clCreateProgramWithSource)(live_.at<cl_context>(0), 1, &text, nullptr, &status_));
        objects_.sources[live_.result<cl_program>()] = known->second;
        return true;
    }
    // Several recorded devices may have become one.
    if (foreign) {
        live_.set(1, 0);
        live_.set(2, 0);
    }
    const auto source = objects_.sources.find(live_.at<cl_program>(0));
    const bool askForNames = playback_.mode.inspect && source != objects_.sources.end() && !source->second.text.empty();
    if (call.canonical() != Fn::clLinkProgram && (askForNames || includedFiles_)) {
        options_ = (includedFiles_ ? includedFiles_->option() : "") + playback_.reader.text(call, 3) +
                   (askForNames ? kArgumentInfoOption : "");
        live_.set(3, options_.c_str());
    }
    return false;
}

bool ClPlayer::adapt(const RecordedCall& call) {
    const auto translateHandle = [&](std::span<std::byte> handle) {
        if (!objects_.objectIn(handle)) return;
        ClObject& object = objects_.byHandle[api::loadSlot(api::Scalar::Address, handle.data())];
        object.undefined = false;
        std::memcpy(handle.data(), &object.actual, handle.size());
    };
    switch (call.canonical()) {
    case Fn::clCreateProgramWithBinary:
    case Fn::clBuildProgram:
    case Fn::clCompileProgram:
    case Fn::clLinkProgram: return adaptProgramCall(call);
    case Fn::clSetKernelArg: translateHandle(live_.editable(call, 3)); return false;
    case Fn::clCreateImage:
    case Fn::clCreateImageWithProperties:
        if (const auto description = live_.editable(call, call.function->indexOf("image_desc"));
            description.size() == sizeof(cl_image_desc))
            translateHandle(description.last(sizeof(cl_mem)));
        return false;
    case Fn::clCreateCommandQueue:
    case Fn::clCreateCommandQueueWithProperties: {
        if (playback_.verifier.report.sameDriver && !profiles_) return false;
        // OpenCL 1.x has only the older call, and in-order execution is always allowed.
        const bool isOlder = call.canonical() == Fn::clCreateCommandQueue;
        cl_command_queue_properties wanted = isOlder ? call.at(2) : 0;
        const std::vector<uint64_t> list = isOlder ? std::vector<uint64_t>() : propertiesOf(dataOf(call, 2));
        for (size_t at = 0; at + 1 < list.size(); at += 2)
            if (list[at] == CL_QUEUE_PROPERTIES) wanted = list[at + 1];
        const auto device = live_.at<cl_device_id>(1);
        const auto offered =
            clInfo<cl_command_queue_properties>(DRIVER(clGetDeviceInfo), device, CL_DEVICE_QUEUE_PROPERTIES);
        live_.set(
            call.function->arity,
            DRIVER(clCreateCommandQueue)(live_.at<cl_context>(0), device,
                                         (wanted | (profiles_ ? CL_QUEUE_PROFILING_ENABLE : 0)) & offered, &status_));
        return true;
    }
    case Fn::clCreateSubDevices:
        partition_ = propertiesOf(dataOf(call, 1));
        live_.set(1, partition_.data());
        return false;
    case Fn::clSetEventCallback:
        if (call.at(1) == CL_COMPLETE)
            replaceEvent(callbacks_.insert({call.at(0), nullptr})->second, live_.at<cl_event>(0));
        return true;
    case Fn::clSetUserEventStatus: return playback_.mode.skipsExecution;
    case Fn::clEnqueueNDRangeKernel:
        if (!playback_.mode.skipsDraws) return false;
        if (auto* event = live_.at<cl_event*>(8)) DRIVER(clEnqueueMarker)(live_.at<cl_command_queue>(0), event);
        return true;
    case Fn::clEnqueueSVMFree:
        if (call.at(3)) live_.set(3, &leaveToTheProgram);
        return false;
    default: return false;
    }
}

void ClPlayer::track(const RecordedCall& call) {
    const auto argument = [&]() -> ClKernelArgument& {
        std::vector<ClKernelArgument>& all = objects_.arguments[live_.at<cl_kernel>(0)];
        all.resize(std::max<size_t>(all.size(), call.at(1) + 1));
        return all[call.at(1)];
    };
    const auto setSource = [&](const char* language, std::string text) {
        objects_.sources[live_.result<cl_program>()] = {Stage::Compute, language, std::move(text)};
    };
    switch (call.canonical()) {
    case Fn::clCreateProgramWithSource: return setSource("OpenCL C", playback_.reader.text(call, 2));
    case Fn::clCreateProgramWithIL: return setSource("SPIR-V", "");
    case Fn::clCreateProgramWithBinary:
        if (const auto known = sourcesOfBinaries_.find(api::asString(dataOf(call, 4)));
            known == sourcesOfBinaries_.end() || (playback_.verifier.report.sameDriver && !playback_.mode.inspect))
            setSource("binary", "");
        return;
    case Fn::clBuildProgram: objects_.buildOptions[live_.at<cl_program>(0)] = playback_.reader.text(call, 3); return;
    case Fn::clLinkProgram: {
        std::string text;
        for (const cl_program input : std::span(live_.at<const cl_program*>(5), call.at(4)))
            text += objects_.sources[input].text;
        return setSource("OpenCL C", text);
    }
    case Fn::clCreateCommandQueue:
    case Fn::clCreateCommandQueueWithProperties: objects_.queues[live_.result<cl_command_queue>()] = 1; return;
    case Fn::clRetainCommandQueue: ++objects_.queues[live_.at<cl_command_queue>(0)]; return;
    case Fn::clReleaseCommandQueue:
        if (--objects_.queues[live_.at<cl_command_queue>(0)] <= 0) objects_.queues.erase(live_.at<cl_command_queue>(0));
        return;
    case Fn::clCreateUserEvent:
        // Each command is then finished before the next, so nothing may hold one back.
        playback_.mode.skipsExecution ? void(DRIVER(clSetUserEventStatus)(live_.result<cl_event>(), CL_COMPLETE))
                                      : void(++objects_.openUserEvents);
        return;
    case Fn::clSetUserEventStatus: objects_.openUserEvents -= !playback_.mode.skipsExecution; return;
    case Fn::clCreateKernelsInProgram:
        for (const auto& [handle, made] : objects_.byHandle)
            if (made.createdAt == call.number)
                kernelNames_[made.actual] = api::clInfoText(
                    DRIVER(clGetKernelInfo), static_cast<cl_kernel>(made.actual), CL_KERNEL_FUNCTION_NAME);
        return;
    case Fn::clCloneKernel:
        objects_.arguments[live_.result<cl_kernel>()] = objects_.arguments[live_.at<cl_kernel>(0)];
        return;
    case Fn::clSetKernelArg: {
        if (!playback_.mode.inspect) return;
        const api::Bytes value = dataOf(call, 3);
        const auto* bytes = reinterpret_cast<const uint8_t*>(value.data());
        argument() = {true, call.at(2), {bytes, bytes + value.size()}};
        return;
    }
    case Fn::clSetKernelArgSVMPointer: argument() = {.set = true, .svmAddress = call.at(2)}; return;
    default: return;
    }
}

// Also for calls that failed here: what the program then writes must still have somewhere to go.
void ClPlayer::trackMemory(const RecordedCall& call) {
    AddressSpace& memory = playback_.memory;
    const auto freeSvm = [&](uint64_t address) {
        if (objects_.svm.erase(address)) memory.remove(address);
    };
    switch (call.canonical()) {
    case Fn::clEnqueueMapBuffer: memory.add(call.result(), {live_.result<std::byte*>()}); break;
    case Fn::clEnqueueMapImage: {
        const auto pitch = [&](size_t index) {
            return live_.result() && live_.at(index) ? *live_.at<const size_t*>(index) : 0;
        };
        const bool layersAreRows =
            live_.result() && clInfo<cl_mem_object_type>(DRIVER(clGetMemObjectInfo), live_.at<cl_mem>(1),
                                                         CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        memory.add(call.result(), {live_.result<std::byte*>(), 0, pitch(layersAreRows ? 7 : 6), pitch(7)});
        break;
    }
    case Fn::clEnqueueUnmapMemObject: return memory.remove(call.at(2));
    case Fn::clSVMAlloc:
        objects_.svm[call.result()] = {call.number, call.at(2), live_.at<cl_context>(0)};
        memory.add(call.result(), {.actual = live_.result<std::byte*>(), .isSvm = true});
        if (!live_.result()) status_ = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return;
    case Fn::clSVMFree: return freeSvm(call.at(1));
    case Fn::clEnqueueSVMFree: {
        const api::Bytes pointers = call.at(3) ? api::Bytes() : dataOf(call, 2);
        for (size_t at = 0; at + 8 <= pointers.size(); at += 8)
            freeSvm(api::loadSlot(api::Scalar::Address, &pointers[at]));
        return;
    }
    case Fn::clRetainMemObject: ++objects_.memoryReferences[call.at(0)]; return;
    case Fn::clReleaseMemObject: --objects_.memoryReferences[call.at(0)]; return;
    default:
        if (const ClObject* made = call.function->has(api::kCreates) ? objects_.find(call.result()) : nullptr;
            made && made->isMemory()) {
            objects_.memoryReferences[call.result()] = 1;
            objects_.byHandle[call.result()].undefined =
                !call.named<uint64_t>("host_ptr", 1) &&
                !clInfo<cl_mem>(DRIVER(clGetMemObjectInfo), live_.result<cl_mem>(), CL_MEM_ASSOCIATED_MEMOBJECT);
        }
    }
    if (playback_.verifier.enabled && call.function->event == api::EventKind::ReadBack)
        downloads_[call.named("ptr", call.named("svm_ptr", call.result()))] = describeDownload(objects_, call, live_);
}

std::optional<ClPlayer::Download> ClPlayer::downloadTo(uint64_t address) const {
    const auto found = downloads_.find(address);
    return found == downloads_.end() ? std::nullopt : std::optional(found->second);
}

void ClPlayer::finish() {
    if (objects_.openUserEvents > 0)
        throw std::runtime_error(
            "commands may be waiting for a user event that the program sets later; choose a later event");
    for (const auto& [queue, references] : objects_.queues) DRIVER(clFlush)(queue);
    for (const auto& [queue, references] : objects_.queues) DRIVER(clFinish)(queue);
}

void ClPlayer::adoptDevice(const RecordedCall& call) {
    const std::string name = playback_.reader.text(call, 3), driver = playback_.reader.text(call, 4);
    const bool used = call.at(2);
    if (!used && !hasClDevice()) return;
    if (!objects_.find(call.at(0))) {
        const ClObject* platform = objects_.find(call.at(1));
        const cl_device_id chosen =
            chooseClDevice(name, static_cast<cl_platform_id>(platform ? platform->actual : nullptr));
        define({}, call.at(0), api::toSlot(chosen));
        define({}, call.at(1),
               api::toSlot(clInfo<cl_platform_id>(DRIVER(clGetDeviceInfo), chosen, CL_DEVICE_PLATFORM)));
    }
    const auto ask = [&](cl_device_info what) {
        return api::clInfoText(DRIVER(clGetDeviceInfo), static_cast<cl_device_id>(objects_.find(call.at(0))->actual),
                               what);
    };
    const std::string actualName = ask(CL_DEVICE_NAME), actualDriver = ask(CL_DRIVER_VERSION);
    objects_.byHandle[call.at(0)].standsIn = objects_.byHandle[call.at(1)].standsIn =
        actualName != name || actualDriver != driver;
    if (used) playback_.verifier.noteDevice(actualName, actualDriver, name, driver);
}

void ClPlayer::createContext(const RecordedCall& call) {
    std::vector<cl_device_id> devices;
    const api::Bytes recorded = dataOf(call, 2);
    if (recorded.empty()) return;
    for (size_t at = 0; at + 8 <= recorded.size(); at += 8)
        if (const ClObject* device = objects_.find(api::loadSlot(api::Scalar::Address, &recorded[at]));
            device && !std::ranges::count(devices, device->actual))
            devices.push_back(static_cast<cl_device_id>(device->actual));
    cl_int status = CL_INVALID_DEVICE;
    cl_context context = nullptr;
    if (!devices.empty()) {
        const cl_context_properties properties[] = {
            CL_CONTEXT_PLATFORM,
            cl_context_properties(clInfo<cl_platform_id>(DRIVER(clGetDeviceInfo), devices[0], CL_DEVICE_PLATFORM)), 0};
        context = DRIVER(clCreateContext)(properties, devices.size(), devices.data(), nullptr, nullptr, &status);
    }
    define({}, call.at(0), api::toSlot(context));
    requireSuccess(status, "clCreateContext");
}

void ClPlayer::playOwn(const RecordedCall& call) {
    current_ = &call;
    const auto actual = [&](size_t index) {
        const ClObject* object = objects_.find(call.at(index));
        return object ? object->actual : nullptr;
    };
    switch (call.canonical()) {
    case Fn::gpuscopeDevice: return adoptDevice(call);
    case Fn::gpuscopeIncludedFile:
        if (!includedFiles_) includedFiles_.emplace();
        return includedFiles_->add(playback_.reader.text(call, 0), playback_.reader.text(call, 1));
    case Fn::gpuscopeClContext: return createContext(call);
    case Fn::gpuscopeClBinary:
        sourcesOfBinaries_[api::asString(dataOf(call, 2))] = objects_.sources[static_cast<cl_program>(actual(0))];
        return;
    case Fn::gpuscopeWatch: return replaceEvent(watches_[call.at(0)], lastWatched_[call.record.header().thread]);
    case Fn::gpuscopeWatchEnded:
        if (auto watch = watches_.extract(call.at(0)); watch && watch.mapped()) {
            DRIVER(clWaitForEvents)(1, &watch.mapped());
            replaceEvent(watch.mapped(), nullptr);
        }
        return;
    case Fn::gpuscopeEventReached: {
        auto callback = callbacks_.extract(call.at(0));
        if (const auto event = callback ? callback.mapped() : static_cast<cl_event>(actual(0)))
            DRIVER(clWaitForEvents)(1, &event);
        if (callback) replaceEvent(callback.mapped(), nullptr);
        return;
    }
    default: return;
    }
}

}  // namespace gpuscope::replay
