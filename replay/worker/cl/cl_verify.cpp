#include "replay/worker/cl/cl_verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/cl_formats.h"
#include "api/enumerants.h"

namespace gpuscope::replay {
namespace {

// The endings of queries that are answered with handles, pointers, times, counts of references or temporary paths.
constexpr std::string_view kUnrepeatable[] = {
    "_CONTEXT",
    "_DEVICE",
    "_DEVICES",
    "_DEVICE_DEFAULT",
    "_PROGRAM",
    "_QUEUE",
    "_MEMOBJECT",
    "_BUFFER",
    "_PTR",
    "_COUNT",
    "_BINARIES",
    "_BINARY_SIZES",
    "_LOG",
    "_EXECUTION_STATUS",
    "CONTEXT_PROPERTIES",
};

}  // namespace

bool isRepeatableClQuery(const Verifier& verifier, const RecordedCall& call) {
    if (!verifier.report.sameDriver || call.record.has(api::kAltered) ||
        call.canonical() == api::Fn::clGetEventProfilingInfo)
        return false;
    const std::string name = api::describeEnum(api::Api::Cl, call.named<cl_uint>("param_name"));
    return std::ranges::none_of(kUnrepeatable, [&](std::string_view ending) { return name.ends_with(ending); });
}

void verifyClAnswer(Verifier& verifier, const RecordedCall& call, LiveCall& live) {
    const std::string what =
        fmt::format("{}({})", call.function->name, api::describeEnum(api::Api::Cl, call.named<cl_uint>("param_name")));
    for (const api::Attachment& attachment : call.record.attachments()) {
        if (!attachment.has(api::kOutput) || attachment.parameter() >= call.function->arity) continue;
        if (const std::optional<LiveCall::Output> output = live.output(call, attachment))
            verifier.compareAnswer(call.number, what, call.function->first[attachment.parameter()].type,
                                   output->recorded, output->replayed);
    }
}

ClPlayer::Download describeDownload(const RecordedCall& call, const LiveCall& live) {
    const auto image = live.named<cl_mem>("image");
    if (!image) return {call.number};
    const auto format = api::clInfo<cl_image_format>(DRIVER(clGetImageInfo), image, CL_IMAGE_FORMAT);
    const cl_channel_type type = format.image_channel_data_type;
    Element element = Element::Byte;
    if (type == CL_UNORM_INT8 || type == CL_SNORM_INT8) element = Element::Norm8;
    if (type == CL_UNORM_INT16 || type == CL_SNORM_INT16) element = Element::Norm16;
    if (type == CL_HALF_FLOAT) element = Element::Half;
    if (type == CL_FLOAT) element = Element::Float;
    return {call.number, element, api::clElementBytes(format.image_channel_order, type)};
}

}  // namespace gpuscope::replay
