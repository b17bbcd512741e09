#include "inspect/debug/breakpoints.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode::text;

std::optional<int64_t> wholeNumber(std::string_view text) {
    const std::optional<int64_t> number = takeNumber(text);
    return text.empty() && number >= 0 ? number : std::nullopt;
}

SourceLine lineNamed(const DebugCode& code, std::string_view file, int64_t line) {
    requireLines(code);
    const auto found =
        std::ranges::find_if(code.sources(), [&](const SourceFile& each) { return each.name.ends_with(file); });
    if (found == code.sources().end()) throw std::runtime_error(fmt::format("no code comes from a file '{}'", file));
    return {file.empty() ? code.mainFile() : uint32_t(found - code.sources().begin()),
            uint32_t(std::min<int64_t>(line, UINT32_MAX))};
}

// Small numbers are offsets in the function.
Breakpoint atOffset(const DebugCode& code, const Shader& function, std::string_view text) {
    const std::optional<int64_t> offset = wholeNumber(trim(text));
    if (!offset) throw std::runtime_error(fmt::format("'{}' is no offset, such as 0x24", text));
    const uint64_t address =
        code.placeOf(uint64_t(*offset)) ? uint64_t(*offset) : uint64_t(*function.address + uint64_t(*offset));
    if (!code.placeOf(address))
        throw std::runtime_error(fmt::format("no instruction of {} starts at {:#x}", function.name, *offset));
    return {{.addresses = {address}}, code.nameOf(address)};
}

Breakpoint atOpcodes(const DebugCode& code, std::string_view pattern) {
    Breakpoint made{.subject = std::string(pattern)};
    for (const CodePlace& place : code.places()) {
        const decode::Instruction& instruction = code.instructionAt(place);
        const std::string& name = instruction.opcode->name;
        if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                   : name == pattern || instruction.text.starts_with(made.subject + ' '))
            made.trap.addresses.push_back(code.addressOf(place));
    }
    if (made.trap.addresses.empty())
        throw std::runtime_error(fmt::format("the code has no function or instruction '{}'", pattern));
    std::ranges::sort(made.trap.addresses);
    return made;
}

}  // namespace

std::string_view Breakpoint::kind() const {
    constexpr std::string_view kKinds[] = {"breakpoint", "watchpoint", "read watchpoint", "access watchpoint",
                                           "watchpoint"};
    return kKinds[size_t(trap.on)];
}

std::string Breakpoint::text() const {
    const bool isOnCode = trap.on == debug::Trap::On::Code;
    return fmt::format("{}{}{}{}", subject,
                       !trap.isForAny ? ""
                       : isOnCode     ? ", for any work-item"
                                      : ", in any work-group",
                       trap.condition.empty() ? "" : " if ", trap.condition);
}

TrapWords::TrapWords(std::string_view text) {
    size_t end = 0;
    const auto isWordAt = [&](size_t at) { return at < text.size() && isWordCharacter(text[at]); };
    while ((end = text.find("if", end)) != text.npos && (isWordAt(end - 1) || isWordAt(end + 2))) ++end;
    subject = trim(text.substr(0, end));
    if (end != text.npos && (condition = trim(text.substr(end + 2))).empty())
        throw std::runtime_error("a condition must follow 'if'");
    isForAny = subject == "any" || subject.ends_with(" any");
    if (isForAny) subject = trim(subject.substr(0, subject.size() - 3));
}

void requireLines(const DebugCode& code) {
    if (code.hasLines()) return;
    const std::vector<std::string>& notes = code.functions[0].notes;
    throw std::runtime_error("the code has no source lines" + (notes.empty() ? "" : ". " + notes[0]));
}

// The compiler scatters a line's instructions, and the first in each basic block stands for the rest.
Breakpoint breakpointAt(const DebugCode& code, SourceLine line) {
    requireLines(code);
    const std::vector<CodePlace> places = code.places();
    Breakpoint made{.trap = {.needsLane = true}};
    for (const CodePlace& place : places)
        if (const auto at = code.lineOf(place); at >= line && at->file == line.file && (!made.line || at < made.line))
            made.line = at;
    if (!made.line) throw std::runtime_error(fmt::format("no code comes from {} or a later one", code.nameOf(line)));
    made.subject = code.nameOf(*made.line);
    // A jump often just has the line of what came before it, and so counts only where the line has nothing else.
    for (const bool takesJumps : {false, true}) {
        if (!made.trap.addresses.empty()) break;
        bool blockHasOne = false;
        for (const CodePlace& place : places) {
            const decode::Instruction& instruction = code.instructionAt(place);
            const bool goesOn = instruction.flow == decode::Flow::Next || instruction.flow == decode::Flow::Call;
            blockHasOne &= !instruction.labelled;
            if (code.lineOf(place) == made.line && (goesOn || takesJumps) && !std::exchange(blockHasOne, true))
                made.trap.addresses.push_back(code.addressOf(place));
            blockHasOne &= goesOn;
        }
    }
    std::ranges::sort(made.trap.addresses);
    return made;
}

Breakpoint breakpointAt(const DebugCode& code, std::string_view location) {
    if (consume(location, "*") || location.starts_with("0x")) {
        if (!location.empty() && isDigit(trim(location)[0])) return atOffset(code, code.functions[0], location);
    }
    const size_t colon = location.rfind(':');
    if (const std::optional<int64_t> line = wholeNumber(location.substr(colon + 1)))
        return breakpointAt(code, lineNamed(code, colon == location.npos ? "" : location.substr(0, colon), *line));
    const size_t plus = location.find('+');
    const auto function = std::ranges::find(code.functions, trim(location.substr(0, plus)), &Shader::name);
    if (function == code.functions.end()) return atOpcodes(code, location);
    return atOffset(code, *function, plus == location.npos ? "0" : location.substr(plus + 1));
}

}  // namespace gpuscope::inspect
