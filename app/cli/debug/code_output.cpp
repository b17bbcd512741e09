// Prints the debugged code: its source, its instructions, and the profile beside each.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/debug/console.h"
#include "app/cli/table.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace inspect;

constexpr uint32_t kLinesAround = 5;

// "=>" for the present place, and "b" for a breakpoint.
template <class IsAt>
std::string_view markOf(const Console& console, bool isPresent, IsAt isAt) {
    if (isPresent && console.state().wave().state != debug::WaveState::Ended) return "=>";
    return std::ranges::any_of(console.state().breakpoints, isAt) ? "b" : "";
}

Json jsonOf(const Measured& measured) {
    return {{"executions", measured.executions},       {"vector_executions", measured.laneExecutions},
            {"active_lanes", measured.activeLanes},    {"accesses", measured.accesses},
            {"transactions", measured.transactions},   {"fewest_transactions", measured.fewestTransactions},
            {"lds_accesses", measured.ldsAccesses},    {"lds_passes", measured.ldsPasses},
            {"bank_conflicts", measured.bankConflicts}};
}

std::vector<std::string> rowOf(const Measured& measured) {
    return {std::to_string(measured.executions), measured.lanesText(), measured.transactionsText(),
            measured.conflictsText()};
}

}  // namespace

Json placeJson(const DebugCode& code, uint64_t address) {
    Json json = {{"pc", address}};
    const std::optional<CodePlace> place = code.placeOf(address);
    if (!place) return json;
    const decode::Instruction& instruction = code.instructionAt(*place);
    const std::optional<SourceLine> line = code.lineOf(*place);
    json.update({{"function", code.functions[place->function].name},
                 {"offset", instruction.offset},
                 {"instruction", instruction.text},
                 {"file", line ? Json(code.sources()[line->file].name) : Json()},
                 {"line", line ? Json(line->line) : Json()}});
    return json;
}

void showSource(Console& console, const Typed& typed) {
    const DebugCode& code = console.target().code;
    const std::optional<SourceLine> present = code.lineAt(console.state().wave().pc);
    SourceLine middle = present.value_or(SourceLine{code.mainFile(), 1});
    if (code.sources().empty() || code.sources()[middle.file].text.empty())
        throw std::runtime_error("the capture does not hold the source");
    const bool showsAll = typed.arguments == "all" || (typed.arguments.empty() && !code.hasLines());
    const uint64_t wanted = showsAll ? 0 : countOf(console, typed.arguments, middle.line);
    Json& list = console.record["lines"] = Json::array();
    std::string_view rest = code.sources()[middle.file].text;
    for (SourceLine line{middle.file, 1}; !rest.empty(); ++line.line) {
        std::string_view text = decode::text::takeUntil(rest, '\n');
        if (!showsAll && (line.line + kLinesAround < wanted || line.line > wanted + kLinesAround)) continue;
        text = text.substr(0, text.find('\r'));
        list.push_back({{"line", line.line}, {"text", text}});
        console.say(fmt::format("{:2} {:4}  {}",
                                markOf(console, line == present, [&](auto& each) { return each.line == line; }),
                                line.line, text));
    }
    if (list.empty()) throw std::runtime_error(fmt::format("the source has no line {}", wanted));
}

void showInstructions(Console& console, const Typed& typed) {
    const DebugCode& code = console.target().code;
    const uint64_t pc = console.state().wave().pc;
    const bool showsAll = typed.arguments == "all";
    const uint64_t wanted =
        showsAll || typed.arguments.empty() ? pc : breakpointAt(code, typed.arguments).trap.addresses[0];
    const CodePlace middle = code.placeOf(wanted).value_or(CodePlace{});
    Table table({" ", "At", ">Line", "Instruction"});
    for (const CodePlace& place : code.places()) {
        if (!showsAll && (place.function != middle.function || place.instruction + kLinesAround < middle.instruction ||
                          place.instruction > middle.instruction + 2 * kLinesAround))
            continue;
        const uint64_t address = code.addressOf(place);
        const std::optional<SourceLine> line = code.lineOf(place);
        const auto isAt = [&](const Breakpoint& each) {
            return std::ranges::binary_search(each.trap.addresses, address);
        };
        if (console.isJson) console.record["instructions"].push_back(placeJson(code, address));
        table.add({std::string(markOf(console, address == pc, isAt)), code.nameOf(address),
                   line ? std::to_string(line->line) : "", code.instructionAt(place).text});
    }
    if (!console.isJson) table.print();
}

void showProfile(Console& console, const Typed& typed) {
    const std::vector<std::string_view> words = decode::text::split(typed.arguments, ' ');
    const bool isByLine = std::ranges::count(words, "lines"), isGroupAlone = std::ranges::count(words, "group");
    if (words.size() > size_t{isByLine} + isGroupAlone) throw std::runtime_error("usage: profile [lines] [group]");
    const DebugCode& code = console.target().code;
    if (isByLine) requireLines(code);
    const DebugProfile profile = console.debugger.profile(isGroupAlone);
    Json& record = console.record;
    record.update({{"groups", profile.groupsDone},
                   {"complete", profile.whyPartial.empty()},
                   {"total", jsonOf(profile.total)},
                   {"instructions", Json::array()},
                   {"lines", Json::array()}});

    Table instructions(
        {">Executions", ">Lanes", ">Transactions (fewest)", ">Bank conflicts", "At", ">Line", "Instruction"});
    for (const CodePlace& place : code.places()) {
        const uint64_t address = code.addressOf(place);
        const Measured measured = profile.byAddress.contains(address) ? profile.byAddress.at(address) : Measured{};
        const std::optional<SourceLine> line = code.lineOf(place);
        if (console.isJson) record["instructions"].emplace_back(placeJson(code, address)).update(jsonOf(measured));
        std::vector<std::string> row = rowOf(measured);
        row.insert(row.end(),
                   {code.nameOf(address), line ? std::to_string(line->line) : "", code.instructionAt(place).text});
        instructions.add(std::move(row));
    }
    Table lines({">Executions", ">Lanes", ">Transactions (fewest)", ">Bank conflicts", "At", "Source"});
    for (const auto& [line, measured] : profile.byLine) {
        record["lines"]
            .emplace_back(Json{{"file", code.sources()[line.file].name}, {"line", line.line}})
            .update(jsonOf(measured));
        std::vector<std::string> row = rowOf(measured);
        row.insert(row.end(), {code.nameOf(line), std::string(decode::text::trim(code.textOf(line)))});
        lines.add(std::move(row));
    }
    if (!console.isJson) (isByLine ? lines : instructions).print();
    console.say(fmt::format("In {} of {} work-groups{}{}:\n{}", profile.groupsDone, profile.groups,
                            profile.whyPartial.empty() ? "" : " and part of one more, as ", profile.whyPartial,
                            profile.total.description()));
}

}  // namespace gpuscope::cli
