// Prints expressions, registers and memory. A star follows what has changed since the last stop.
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "app/cli/debug/console.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace inspect;
using debug::Kind;
using debug::kLanes;
using debug::NumberFormat;

constexpr size_t kLineColumns = 112;
constexpr uint64_t kMostShownBytes = 16 << 20;

struct Cell {
    std::string text;
    bool hasChanged = false;
};

// In rows of a power of two, each after the label of its first.
void sayGrid(const Console& console, const std::vector<Cell>& cells,
             const std::function<std::string(size_t)>& labelOf) {
    if (console.isJson || cells.empty()) return;
    size_t width = 0;
    for (const Cell& cell : cells) width = std::max(width, cell.text.size());
    const size_t labelWidth = labelOf(cells.size() - 1).size();
    const size_t across =
        std::bit_floor(std::clamp<size_t>((kLineColumns - std::min(labelWidth, kLineColumns)) / (width + 2), 1, 16));
    for (size_t first = 0; first < cells.size(); first += across) {
        std::string line = fmt::format("{:{}}", labelOf(first), labelWidth);
        for (size_t at = first; at < std::min(first + across, cells.size()); ++at)
            line += fmt::format(" {:>{}}{}", cells[at].text, width, cells[at].hasChanged ? '*' : ' ');
        console.say(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

constexpr debug::Type kWord;

Json numberOf(const NumberFormat& format, uint64_t bits) {
    const debug::Type type{format.kind, format.bytes};
    if (format.kind == Kind::Float) return floatOf(type, bits);
    return format.kind == Kind::Signed ? Json(integerOf(type, bits)) : Json(uint64_t(integerOf(type, bits)));
}

// A list where the format is narrower than the value.
Json numbersOf(const NumberFormat& format, uint64_t bits, unsigned size) {
    if (format.bytes >= size) return numberOf(format, bits);
    Json list;
    for (unsigned at = 0; at < size; at += format.bytes) list.push_back(numberOf(format, bits >> 8 * at));
    return list;
}

unsigned sizeOf(const debug::Type& type) { return type.isPointer ? 8 : type.bytes; }

// Between floats and whole numbers a value is converted, as in gdb. Raw bits are only read another way.
debug::Value evaluateFor(Console& console, const Typed& typed) {
    debug::Value value = console.debugger.evaluate(typed.arguments);
    const debug::Type& type = value.type;
    const NumberFormat& format = formatNamed(typed.format, type);
    const bool converts = type.kind != Kind::Raw && format.kind != Kind::Raw && !type.isPointer &&
                          type.components == 1 && (type.kind == Kind::Float || format.kind == Kind::Float) &&
                          &format != &formatOf(type);
    return converts ? console.debugger.evaluate(fmt::format("({})({})", format.name, typed.arguments)) : value;
}

Json showVgpr(Console& console, size_t index, const NumberFormat& format) {
    const DebugState& state = console.state();
    Json json = {{"name", fmt::format("v{}", index)}, {"lanes", Json::array()}, {"changed", Json::array()}};
    std::vector<Cell> cells;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const uint64_t bits = registerBits(state.view->vgprs, index * kLanes + lane, kLanes, format);
        cells.push_back({format.textOfAll(bits, 4), state.hasChangedVgpr(index, lane)});
        json["lanes"].push_back(numbersOf(format, bits, 4));
        if (cells.back().hasChanged) json["changed"].push_back(lane);
    }
    sayGrid(console, cells, [&](size_t lane) { return fmt::format("v{}[{}]", index, lane); });
    return json;
}

void showSpan(Console& console, const debug::Span& span, const NumberFormat& format) {
    if (span.size > kMostShownBytes)
        throw std::runtime_error(fmt::format("at most {} MiB are shown at once", kMostShownBytes >> 20));
    const DebugTarget& target = console.target();
    const std::vector<uint8_t> bytes = console.debugger.read(span);
    if (bytes.size() < format.bytes)
        throw std::runtime_error("no memory is at " + target.nameOf(span.space, span.address));
    Json values = Json::array(), changed = Json::array();
    std::vector<Cell> cells;
    for (size_t at = 0; at + format.bytes <= bytes.size(); at += format.bytes) {
        uint64_t bits = 0;
        std::memcpy(&bits, &bytes[at], format.bytes);
        const auto hasChanged = [&](size_t byte) {
            return span.space == debug::Space::Lds && console.state().hasChangedLds((span.address + byte) / 4);
        };
        cells.push_back({format.text(bits), hasChanged(at) || hasChanged(at + format.bytes - 1)});
        if (cells.back().hasChanged) changed.push_back(values.size());
        values.push_back(numberOf(format, bits));
    }
    console.record.update({{"memory", target.nameOf(span.space, span.address)},
                           {"address", span.address},
                           {"format", format.name},
                           {"values", values}});
    if (span.space == debug::Space::Lds) console.record["changed"] = changed;
    sayGrid(console, cells, [&](size_t cell) { return target.nameOf(span.space, span.address + cell * format.bytes); });
    if (bytes.size() < span.size) console.say("The memory ends there.");
}

}  // namespace

Json showValue(Console& console, const Typed& typed) {
    if (decode::text::contains(typed.arguments, "@")) return showMemory(console, typed), Json::object();
    const debug::Value value = evaluateFor(console, typed);
    const NumberFormat* format = typed.formatFor(value.type);
    const uint64_t bits = value.lanes[console.state().view->lane];
    Json json = {{"expression", typed.arguments}, {"type", value.type.name()}, {"bits", bits}};
    const std::string text = valueText(console.debugger, value, format);
    json.update(
        {{"value", numbersOf(format ? *format : formatOf(value.type), bits, sizeOf(value.type))}, {"text", text}});
    console.say(fmt::format("{} = {}", typed.arguments, text));
    return json;
}

void showLanes(Console& console, const Typed& typed) {
    const DebugState& state = console.state();
    const debug::Value value = evaluateFor(console, typed);
    if (!value.known) throw std::runtime_error(value.whyUnknown);
    const NumberFormat& format = formatNamed(typed.format, value.type);
    console.record["exec"] = state.wave().exec;
    std::string_view name = typed.arguments;
    decode::text::consume(name, "$");
    const std::optional<int64_t> index =
        decode::text::consume(name, "v") ? decode::text::takeNumber(name) : std::nullopt;
    if (index && name.empty() && size_t(*index) < state.vgprCount()) {
        console.record.update(showVgpr(console, size_t(*index), format));
    } else {
        std::vector<Cell> cells;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const bool isKnown = value.known >> lane & 1;
            const uint64_t bits = value.lanes[lane];
            cells.push_back({isKnown ? format.textOfAll(bits, sizeOf(value.type)) : "?"});
            console.record["lanes"].push_back(isKnown ? numbersOf(format, bits, sizeOf(value.type)) : Json());
        }
        sayGrid(console, cells, [](size_t lane) { return fmt::format("lane {}", lane); });
    }
    if (~state.wave().exec) console.say(fmt::format("exec = {:#018x}", state.wave().exec));
}

void showMemory(Console& console, const Typed& typed) {
    std::string_view letters = typed.format;
    uint64_t count = 0;
    letters.remove_prefix(
        size_t(std::from_chars(letters.data(), letters.data() + letters.size(), count).ptr - letters.data()));
    auto [span, type] = console.debugger.locate(typed.arguments, false);
    const NumberFormat& format = formatNamed(letters, type);
    span.size =
        count ? std::min(count, kMostShownBytes + 1) * format.bytes : std::max<uint64_t>(span.size, format.bytes);
    showSpan(console, span, format);
}

void showLds(Console& console, const Typed& typed) {
    const size_t words = console.state().view->lds.size();
    if (words == 0) return console.say("The launch has no LDS.");
    showSpan(console, {debug::Space::Lds, 0, 4 * words}, formatNamed(typed.format, debug::Type{}));
}

void showRegisters(Console& console, const Typed& typed) {
    const DebugState& state = console.state();
    const debug::View& view = *state.view;
    const NumberFormat& format = formatNamed(typed.format, kWord);
    Json changed = Json::array();
    std::string line;
    for (const SpecialRegister& special : specialRegisters()) {
        const uint64_t bits = bitsOf(view, special);
        console.record[std::string(special.name)] = bits;
        if (hasChanged(state, special)) changed.push_back(special.name);
        line += fmt::format(
            "{}{} = {}{}", line.empty() ? "" : "  ", special.name,
            format.isBinary && special.bytes == 8 ? fmt::format("{:064b}", bits) : fmt::format("{:#x}", bits),
            hasChanged(state, special) ? "*" : "");
    }
    console.say(line);
    for (const bool isVector : {false, true}) {
        const auto nameOf = [&](size_t index) { return fmt::format("{}{}", isVector ? 'v' : 's', index); };
        Json& list = console.record[isVector ? "vgprs" : "sgprs"] = Json::array();
        std::vector<Cell> cells;
        for (size_t index = 0, count = isVector ? state.vgprCount() : generalSgprs(console.target()).size();
             index < count; ++index) {
            const uint64_t bits = isVector ? registerBits(view.vgprs, index * kLanes + view.lane, kLanes, format)
                                           : registerBits(view.sgprs, index, 1, format);
            cells.push_back({format.textOfAll(bits, 4),
                             isVector ? state.hasChangedVgpr(index, view.lane) : state.hasChangedSgpr(index)});
            list.push_back(numbersOf(format, bits, 4));
            if (cells.back().hasChanged) changed.push_back(nameOf(index));
        }
        sayGrid(console, cells, nameOf);
    }
    console.record["changed"] = changed;
}

void showVgprs(Console& console, const Typed& typed) {
    const NumberFormat& format = formatNamed(typed.format, kWord);
    console.record["exec"] = console.state().wave().exec;
    for (size_t index = 0; index < console.state().vgprCount(); ++index)
        console.record["vgprs"].push_back(showVgpr(console, index, format));
}

}  // namespace gpuscope::cli
