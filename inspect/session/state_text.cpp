#include "inspect/session/state_text.h"

#include <fmt/core.h>

#include <cstring>

#include "api/half.h"
#include "api/slots.h"

namespace gpuscope::inspect {

using replay::ValueKind;

std::string_view nameOf(replay::Stage stage) {
    constexpr std::string_view kNames[] = {
        "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"};
    return kNames[size_t(stage)];
}

std::string_view nirNameOf(replay::Stage stage) {
    constexpr std::string_view kNames[] = {"vertex", "tess_ctrl", "tess_eval", "geometry", "fragment", "compute"};
    return kNames[size_t(stage)];
}

std::string_view nameOf(replay::Role role) {
    constexpr std::string_view kNames[] = {
        "texture",  "image",    "uniform block",      "storage block", "atomic counters", "vertices",
        "indices",  "indirect", "transform feedback", "colour target", "depth target",    "stencil target",
        "argument", "source",   "destination"};
    return kNames[size_t(role)];
}

std::string stagesText(replay::StageMask stages) {
    std::string text;
    for (int stage = 0; stage <= int(replay::Stage::Compute); ++stage)
        if (stages >> stage & 1) text += fmt::format("{}{}", text.empty() ? "" : ", ", nameOf(replay::Stage(stage)));
    return text;
}

std::string resourceText(const replay::Resource& resource) {
    if (!resource.isImage) return fmt::format("{} bytes", resource.bytes);
    if (!resource.width) return resource.shape + " with no storage";
    std::string text = fmt::format("{} {}x{}", resource.shape, resource.width, resource.height);
    if (resource.depth > 1) text += fmt::format("x{}", resource.depth);
    text += " " + resource.format;
    if (resource.levels > 1) text += fmt::format(", {} levels", resource.levels);
    if (resource.samples > 1) text += fmt::format(", {} samples", resource.samples);
    return text;
}

std::string componentText(const replay::Variable& variable, size_t component) {
    const size_t size = variable.componentBytes;
    if (size == 0 || size > 8 || (component + 1) * size > variable.value.size()) return "?";
    uint64_t bits = 0;
    std::memcpy(&bits, &variable.value[component * size], size);
    switch (variable.kind) {
    case ValueKind::Float:
        return size == 8 ? fmt::format("{}", api::fromSlot<double>(bits))
                         : fmt::format("{}", size == 4 ? api::fromSlot<float>(bits) : api::halfToFloat(bits));
    case ValueKind::Signed: return fmt::format("{}", int64_t(bits << (64 - 8 * size)) >> (64 - 8 * size));
    case ValueKind::Boolean: return bits ? "true" : "false";
    case ValueKind::Opaque: return size == 1 ? fmt::format("{:#04x}", bits) : fmt::format("unit {}", bits);
    default: return fmt::format("{}", bits);
    }
}

std::string valueText(const replay::Variable& variable, size_t mostElements) {
    if (variable.value.empty()) return variable.target;
    size_t component = 0;
    const auto list = [](size_t count, size_t shown, const char* brackets, const auto& item) {
        if (count == 1) return item();
        std::string text(1, brackets[0]);
        for (size_t i = 0; i < std::min(count, shown); ++i) text += (i ? ", " : "") + item();
        return text + (count > shown ? ", ..." : "") + brackets[1];
    };
    const auto scalar = [&] { return componentText(variable, component++); };
    const auto column = [&] { return list(variable.rows, 64, "()", scalar); };
    return list(variable.count, mostElements, "{}", [&] { return list(variable.columns, 4, "[]", column); });
}

}  // namespace gpuscope::inspect
