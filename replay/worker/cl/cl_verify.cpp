#include "replay/worker/cl/cl_verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/cl_formats.h"
#include "api/enumerants.h"

namespace gpuscope::replay {
namespace {

// The endings of the names of queries. These are answered with pointers, temporary paths, or whatever is so just now.
constexpr std::string_view kUnrepeatable[] = {"_PTR",
                                              "_COUNT",
                                              "_BINARIES",
                                              "_BINARY_SIZES",
                                              "_LOG",
                                              "_EXECUTION_STATUS",
                                              "CONTEXT_PROPERTIES",
                                              "GLOBAL_MEM_SIZE",
                                              "MAX_MEM_ALLOC_SIZE",
                                              "_FREQUENCY",
                                              "_PARENT_DEVICE"};
constexpr std::string_view kAnsweredWithHandles[] = {"_CONTEXT",        "_DEVICE",    "_DEVICES",
                                                     "_DEVICE_DEFAULT", "_PLATFORM",  "_PROGRAM",
                                                     "_QUEUE",          "_MEMOBJECT", "IMAGE_BUFFER"};

bool endsWithAny(const RecordedCall& call, std::span<const std::string_view> endings) {
    const std::string name = api::describeEnum(api::Api::Cl, call.named<cl_uint>("param_name"));
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

std::vector<uint64_t> actualHandles(const ClObjects& objects, api::Bytes recorded) {
    std::vector<uint64_t> handles;
    for (size_t at = 0; at + 8 <= recorded.size(); at += 8) {
        const ClObject* object = objects.find(api::loadSlot(api::Scalar::Address, &recorded[at]));
        handles.push_back(object ? api::toSlot(object->actual) : 0);
    }
    return handles;
}

}  // namespace

bool isRepeatableClQuery(const Verifier& verifier, const RecordedCall& call) {
    if (!verifier.report.sameDriver || call.record.has(api::kAltered) ||
        call.canonical() == api::Fn::clGetEventProfilingInfo)
        return false;
    return !endsWithAny(call, kUnrepeatable);
}

void verifyClAnswer(Verifier& verifier, const ClObjects& objects, const RecordedCall& call, LiveCall& live) {
    const std::string what =
        fmt::format("{}({})", call.function->name, api::describeEnum(api::Api::Cl, call.named<cl_uint>("param_name")));
    for (const api::Attachment& attachment : call.record.attachments()) {
        if (!attachment.has(api::kOutput) || attachment.parameter() >= call.function->arity) continue;
        const api::Parameter& parameter = call.function->first[attachment.parameter()];
        const std::optional<LiveCall::Output> output = live.output(call, attachment);
        if (output && parameter.extent == api::Extent::Info && endsWithAny(call, kAnsweredWithHandles)) {
            const std::vector<uint64_t> handles = actualHandles(objects, output->recorded);
            verifier.compareAnswer(call.number, what, api::Scalar::Address, std::as_bytes(std::span(handles)),
                                   output->replayed);
        } else if (output)
            verifier.compareAnswer(call.number, what, parameter.type, output->recorded, output->replayed);
    }
}

ClPlayer::Download describeDownload(const ClObjects& objects, const RecordedCall& call, const LiveCall& live) {
    const auto image = live.named<cl_mem>("image");
    const ClObject* source = objects.find(call.at(1));
    const bool undefined = source && source->undefined;
    if (!image) return {call.number, undefined};
    const auto format = api::clInfo<cl_image_format>(DRIVER(clGetImageInfo), image, CL_IMAGE_FORMAT);
    const cl_channel_type type = format.image_channel_data_type;
    Element element = Element::Byte;
    if (type == CL_UNORM_INT8 || type == CL_SNORM_INT8) element = Element::Norm8;
    if (type == CL_UNORM_INT16 || type == CL_SNORM_INT16) element = Element::Norm16;
    if (type == CL_HALF_FLOAT) element = Element::Half;
    if (type == CL_FLOAT) element = Element::Float;
    return {call.number, undefined, element, api::clElementBytes(format.image_channel_order, type)};
}

}  // namespace gpuscope::replay
