#include "replay/worker/gl/gl_verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/enumerants.h"
#include "api/gl_formats.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

// Parts of the names of queries whose answer depends on the clock, on free memory, or on the window system.
constexpr std::string_view kUnrepeatable[] = {
    "TIMESTAMP",     "_AVAILABLE",         "_NO_WAIT", "SYNC_STATUS", "COMPLETION_STATUS", "GPU_MEMORY",
    "FREE_MEMORY",   "DOUBLEBUFFER",       "ACCUM_",   "DRAW_BUFFER", "READ_BUFFER",       "DEBUG_",
    "BINARY_LENGTH", "RESET_NOTIFICATION", "CONTEXT_", "COLOR_READ_", "DISJOINT",
};
constexpr std::string_view kAnsweredWithNames[] = {"BINDING", "CURRENT_PROGRAM", "ACTIVE_PROGRAM", "OBJECT_NAME"};

bool containsAny(std::string_view text, std::span<const std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool isRepeatable(GlContext& context, const RecordedCall& call, const std::string& pname) {
    switch (call.canonical()) {
    case Fn::glClientWaitSync:
    case Fn::glTestFenceNV:
    case Fn::glGetProgramBinary:
    case Fn::glGetProgramInfoLog:  // Mesa orders some messages by address.
    case Fn::glGetGraphicsResetStatus:
    case Fn::glGenLists: return false;
    default: break;
    }
    if (call.record.has(api::kAltered) || call.function->has(api::kCreates) || containsAny(pname, kUnrepeatable))
        return false;
    if (call.function->first[0].meaning == api::Meaning::Query && context.timerQueries.contains(call.at(0)))
        return false;
    const auto identity = [](const NameMaps& maps) {
        return std::ranges::all_of(std::span(maps).first(size_t(api::Meaning::Sync)), &NameMap::isIdentity);
    };
    return !containsAny(pname, kAnsweredWithNames) ||
           (identity(context.group->names) && std::ranges::all_of(context.ownNames, &NameMap::isIdentity));
}

DataShape shapeOf(const RecordedCall& call) {
    const auto type = call.named<GLenum>("type");
    const size_t pixel = api::glPixelBytes(call.named<GLenum>("format"), type);
    if (!pixel) return {};
    Element element = Element::Norm8;
    if (type == GL_FLOAT || type == GL_FLOAT_32_UNSIGNED_INT_24_8_REV) element = Element::Float;
    if (type == GL_HALF_FLOAT) element = Element::Half;
    if (type == GL_SHORT || type == GL_UNSIGNED_SHORT) element = Element::Norm16;
    if (type == GL_INT || type == GL_UNSIGNED_INT || type == GL_UNSIGNED_INT_24_8) element = Element::Norm32;
    const std::string format = api::describeEnum(api::Api::Gl, call.named<GLenum>("format"));
    if (format.find("INTEGER") != std::string::npos || format == "GL_STENCIL_INDEX") element = Element::Byte;
    const size_t alignment = api::glInteger(GL_PACK_ALIGNMENT);
    return {element, pixel, (call.named<uint32_t>("width") * pixel + alignment - 1) / alignment * alignment};
}

void verifyReturned(Playback& playback, const RecordedCall& call, const LiveCall& live, const std::string& what) {
    const api::Parameter& result = call.function->result();
    if (result.extent == api::Extent::Text) {
        const std::string recorded = playback.reader.text(call, call.function->arity);
        const std::string replayed = live.result() ? live.result<const char*>() : "";
        playback.verifier.compareAnswer(call.number, what, api::Scalar::Char,
                                        std::as_bytes(std::span(recorded.c_str(), recorded.size() + 1)),
                                        std::as_bytes(std::span(replayed.c_str(), replayed.size() + 1)));
    } else if (result.passing == api::Passing::Value && result.type != api::Scalar::Void &&
               result.type != api::Scalar::Address && result.meaning != api::Meaning::Program) {
        const auto bytes = [&](const uint64_t* slots) {
            return std::as_bytes(std::span(slots + call.function->arity, 1)).first(api::sizeOf(result.type));
        };
        playback.verifier.compareAnswer(call.number, what, result.type, bytes(call.slots), bytes(live.slots));
    }
}

}  // namespace

void verifyGlResults(Playback& playback, GlContext& context, const RecordedCall& call, LiveCall& live) {
    Verifier& verifier = playback.verifier;
    const bool data = call.function->event == api::EventKind::ReadBack;
    if (!data && !verifier.report.sameDriver) return;
    const std::string pname =
        call.function->indexOf("pname") < 0 ? "" : api::describeEnum(api::Api::Gl, call.named<GLenum>("pname"));
    if (!data && !isRepeatable(context, call, pname)) return;
    const std::string what = pname.empty() ? call.function->name : fmt::format("{}({})", call.function->name, pname);
    if (!data) verifyReturned(playback, call, live, what);
    for (const api::Attachment& attachment : call.record.attachments()) {
        if (!attachment.has(api::kOutput) || attachment.parameter() >= call.function->arity) continue;
        const api::Parameter& parameter = call.function->first[attachment.parameter()];
        if (parameter.type == api::Scalar::Address || parameter.meaning > api::Meaning::Callback) continue;
        const std::optional<LiveCall::Output> output = live.output(call, attachment);
        if (output && data)
            verifier.compareData(call.number, what, output->recorded, output->replayed, shapeOf(call),
                                 verifier.report.sameDriver);
        if (output && !data)
            verifier.compareAnswer(call.number, what, parameter.type, output->recorded, output->replayed);
    }
}

}  // namespace gpuscope::replay
