#include "inspect/debug/debug_text.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>

namespace gpuscope::inspect {

using debug::Kind;
using debug::NumberFormat;
namespace sgpr = decode::sgpr;

std::string textOf(const debug::Triple& item) { return fmt::format("{}", fmt::join(item, ",")); }

std::string_view nameOf(debug::WaveState state) {
    constexpr std::string_view kNames[] = {"running", "at a barrier", "ended"};
    return kNames[size_t(state)];
}

std::string placeText(const DebugCode& code, uint64_t address) {
    const std::optional<SourceLine> line = code.lineAt(address);
    return code.nameOf(address) + (line ? ", " + code.nameOf(*line) : "");
}

std::string bytesText(std::span<const uint8_t> bytes, const NumberFormat& format) {
    if (bytes.size() % format.bytes) return bytesText(bytes, formatOf(debug::Type{Kind::Raw, 1}));
    std::string text;
    for (size_t at = 0; at < bytes.size(); at += format.bytes) {
        uint64_t bits = 0;
        std::memcpy(&bits, &bytes[at], format.bytes);
        if (bytes.size() == 4 && &format == &formatOf(debug::Type{})) return valueText(debug::Type{}, bits);
        text +=
            (at ? " " : "") + std::string(format.kind == Kind::Raw && !format.isBinary ? "0x" : "") + format.text(bits);
    }
    return text;
}

std::string valueText(const debug::Type& type, uint64_t bits) {
    if (type.isPointer) return fmt::format("{:#x}", bits);
    if (type.kind != Kind::Raw) return formatOf(type).text(bits);
    const auto as = [&](Kind kind) { return formatOf(debug::Type{kind, type.bytes}).text(bits); };
    const double size = std::abs(floatOf(debug::Type{Kind::Float, type.bytes}, bits));
    return fmt::format("0x{} ({})", as(Kind::Raw),
                       size > 1e-12 && size < 1e12 ? as(Kind::Float) + " as a float" : as(Kind::Signed));
}

std::string valueText(const Debugger& debugger, const debug::Value& value, const NumberFormat* format) {
    if (!value.whyUnknown.empty()) throw std::runtime_error(value.whyUnknown);
    const uint64_t bits = value.lanes[debugger.state().view->lane];
    if (value.type.components > 1 && value.isInMemory)
        return "{" + bytesText(debugger.read(value.span), format ? *format : formatOf(value.type)) + "}";
    if (format) return format->textOfAll(bits, value.type.isPointer ? 8 : value.type.bytes);
    const DebugTarget& target = *debugger.target();
    const bool isNamed = value.type.isPointer && (value.type.space == debug::Space::Lds || target.regionAt(bits));
    return valueText(value.type, bits) + (isNamed ? " = &" + target.nameOf(value.type.space, bits) : "");
}

std::string touchText(const DebugTarget& target, const debug::Touch& touch, const std::optional<debug::Type>& type) {
    const Region* region = touch.span.space == debug::Space::Global ? target.regionAt(touch.span.address) : nullptr;
    const debug::Type shown = type.value_or(region ? region->element : debug::Type{});
    const NumberFormat& format = formatOf(shown);
    return fmt::format("work-item {}{} {} at {}: {}{}", textOf(touch.item),
                       touch.lanes > 1 ? fmt::format(" (one of {} in its wave)", touch.lanes) : "",
                       touch.span.size == 0
                           ? "changed it"
                           : (touch.writes ? "wrote " : "read ") + target.nameOf(touch.span.space, touch.span.address),
                       placeText(target.code, touch.pc), bytesText(touch.before, format),
                       touch.writes ? " -> " + bytesText(touch.after, format) : "");
}

std::string stopText(const DebugTarget& target, const DebugState& state) {
    using enum debug::StopReason;
    const debug::Stop& stop = state.stop;
    switch (stop.reason) {
    case Breakpoint: return fmt::format("Breakpoint {}", stop.trap);
    case Watchpoint:
        return fmt::format("Watchpoint {} on {}: {}", stop.trap, state.cause->subject,
                           touchText(target, stop.touch, state.cause->type));
    case Writer: return "Before the last write: " + touchText(target, stop.touch);
    case Start: return "The wave is at its start";
    case WaveEnded: return "The wave has ended";
    case LaunchEnded: return "The launch has ended";
    case Fault: return "The kernel cannot go on: " + stop.cause;
    case Runaway: return "Stopped at the limit of instructions for one work-group; the kernel may never end";
    case Interrupted: return "Interrupted";
    default: return "";
    }
}

uint64_t registerBits(const std::vector<uint32_t>& file, size_t at, size_t stride, const NumberFormat& format) {
    return (format.bytes == 8 && at + stride < file.size() ? uint64_t{file[at + stride]} << 32 : 0) | file[at];
}

std::vector<uint16_t> generalSgprs(const DebugTarget& target) {
    std::vector<uint16_t> numbers(std::min<uint32_t>(target.shader.sgprs, sgpr::kGeneralCount));
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::span<const SpecialRegister> specialRegisters() {
    static constexpr SpecialRegister kAll[] = {
        {"exec", sgpr::kExec, 8}, {"vcc", sgpr::kVcc, 8}, {"scc", sgpr::kScc, 4}, {"m0", sgpr::kM0, 4}};
    return kAll;
}

uint64_t bitsOf(const debug::View& view, const SpecialRegister& special) {
    return (special.bytes == 8 ? uint64_t{view.sgprs[special.index + 1]} << 32 : 0) | view.sgprs[special.index];
}

bool hasChanged(const DebugState& state, const SpecialRegister& special) {
    return state.hasChangedSgpr(special.index) || (special.bytes == 8 && state.hasChangedSgpr(special.index + 1));
}

}  // namespace gpuscope::inspect
