// The table of the debugger's commands.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/debug/console.h"
#include "app/cli/table.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace decode::text;
using inspect::Direction;
using inspect::StepUnit;
using On = debug::Trap::On;

struct Verb {
    std::string_view names;  // The full one, and then short ones.
    std::string_view arguments;
    std::string_view help;
    void (*run)(Console&, const Typed&, Direction);
    bool isReversible = false;  // It can follow "reverse-", and its short names can follow "r".
};

template <void (*show)(Console&, const Typed&)>
void plain(Console& console, const Typed& typed, Direction) {
    show(console, typed);
}

template <StepUnit unit>
void step(Console& console, const Typed& typed, Direction direction) {
    console.debugger.step(unit, direction, countOf(console, typed.arguments, 1));
    showStop(console);
}

void resume(Console& console, const Typed& typed, Direction direction) {
    for (uint64_t left = countOf(console, typed.arguments, 1); left > 0; --left) {
        console.debugger.resume(direction);
        if (!console.state().cause) break;
    }
    showStop(console);
}

void runTo(Console& console, const Typed& typed, Direction direction) {
    console.debugger.runTo(breakpointAt(console.target().code, typed.arguments), direction);
    showStop(console);
}

template <void (inspect::Debugger::*move)()>
void start(Console& console, const Typed&, Direction) {
    (console.debugger.*move)();
    showStop(console);
}

void where(Console& console, const Typed&) {
    console.shownItem.reset();
    showStop(console);
}

void chooseItem(Console& console, const Typed& typed) {
    if (!typed.arguments.empty())
        console.debugger.chooseItem(inspect::parseItem(typed.arguments, console.target().firstItem));
    where(console, typed);
}

template <bool isWave>
void chooseLane(Console& console, const Typed& typed) {
    const debug::View& view = *console.state().view;
    const auto number =
        uint32_t(std::min<uint64_t>(countOf(console, typed.arguments, isWave ? view.wave : view.lane), UINT32_MAX));
    isWave ? console.debugger.chooseLane(number, 0) : console.debugger.chooseLane(view.wave, number);
    where(console, typed);
}

template <bool isTemporary>
void addBreakpoint(Console& console, const Typed& typed) {
    showBreakpoint(console, console.debugger.addBreakpoint(typed.arguments, isTemporary));
}

template <On on>
void addWatchpoint(Console& console, const Typed& typed) {
    showBreakpoint(console, console.debugger.addWatchpoint(on, typed.arguments));
}

uint32_t numberOf(Console& console, std::string_view text) {
    return uint32_t(std::min<uint64_t>(countOf(console, text, 0), UINT32_MAX));
}

// Those that are named, or all.
std::vector<uint32_t> numbersOf(Console& console, const Typed& typed) {
    std::vector<uint32_t> numbers;
    for (const std::string_view word : split(typed.arguments, ' ')) numbers.push_back(numberOf(console, word));
    for (const inspect::Breakpoint& each : console.state().breakpoints)
        if (typed.arguments.empty()) numbers.push_back(each.trap.number);
    return numbers;
}

void remove(Console& console, const Typed& typed) {
    for (const uint32_t number : numbersOf(console, typed)) console.debugger.removeBreakpoint(number);
}

template <bool isEnabled>
void enable(Console& console, const Typed& typed) {
    for (const uint32_t number : numbersOf(console, typed)) console.debugger.enableBreakpoint(number, isEnabled);
}

void setCondition(Console& console, const Typed& typed) {
    std::string_view rest = typed.arguments;
    const uint32_t number = numberOf(console, takeUntil(rest, ' '));
    showBreakpoint(console, console.debugger.setCondition(number, rest));
}

void print(Console& console, const Typed& typed) { console.record.update(showValue(console, typed)); }

void display(Console& console, const Typed& typed) {
    print(console, typed);
    console.displays.emplace_back(typed.format, typed.arguments);
}

void undisplay(Console& console, const Typed&) { console.displays.clear(); }

void setLimit(Console& console, const Typed& typed) {
    console.debugger.limit = std::max<uint64_t>(countOf(console, typed.arguments, console.debugger.limit), 1);
    console.record["limit"] = console.debugger.limit;
    console.say(fmt::format("A command stops after {} instructions of one work-group.", console.debugger.limit));
}

void echo(Console& console, const Typed& typed) {
    console.record["text"] = typed.arguments;
    console.say(typed.arguments);
}

void quit(Console& console, const Typed&) { console.hasQuit = true; }

void help(Console& console, const Typed& typed);

constexpr Verb kVerbs[] = {
    {"stepi,si", "[N]", "Run N instructions of the wave", step<StepUnit::Instruction>, true},
    {"nexti,ni", "[N]", "The same, with a call as one", step<StepUnit::InstructionOverCalls>, true},
    {"step,s", "[N]", "Run to the next source line in which the work-item is active", step<StepUnit::Line>, true},
    {"next,n", "[N]", "The same, without entering functions", step<StepUnit::LineOverCalls>, true},
    {"finish,fin", "", "Run out of the called function", step<StepUnit::OutOfFunction>, true},
    {"continue,c", "[N]", "Run to the Nth breakpoint or watchpoint, a fault or the end", resume, true},
    {"until,u,advance", "LOCATION", "The same, and stop there too", runTo, true},
    {"start,restart", "", "Go to the start of the work-group", start<&inspect::Debugger::restart>},
    {"run,r", "", "Go there, and continue", start<&inspect::Debugger::restartAndResume>},
    {"item", "[X,Y,Z]", "Choose a work-item by its global id", plain<chooseItem>},
    {"wave", "[N]", "Choose the first work-item of a wave of the work-group", plain<chooseLane<true>>},
    {"lane", "[N]", "Choose a lane of the wave", plain<chooseLane<false>>},
    {"where,frame,f,bt", "", "Show the work-item and where it stands", plain<where>},
    {"break,b", "[LOCATION] [any] [if X]", "Stop at LINE, *OFFSET, FUNCTION+OFFSET or a name such as ds_*",
     plain<addBreakpoint<false>>},
    {"tbreak,tb", "[LOCATION] [any] [if X]", "The same, once", plain<addBreakpoint<true>>},
    {"watch", "X[@N] [any] [if X]", "Stop when memory or LDS is written, or a register changes",
     plain<addWatchpoint<On::Write>>},
    {"rwatch", "X[@N] [any] [if X]", "Stop when it is read", plain<addWatchpoint<On::Read>>},
    {"awatch", "X[@N] [any] [if X]", "Stop at both", plain<addWatchpoint<On::Access>>},
    {"condition", "N [X]", "Set or remove the condition of a breakpoint", plain<setCondition>},
    {"delete,d", "[N]...", "Remove those breakpoints, or all", plain<remove>},
    {"disable", "[N]...", "Switch them off", plain<enable<false>>},
    {"enable", "[N]...", "Switch them on", plain<enable<true>>},
    {"print,p", "[/FORMAT] X", "Show an expression for the work-item", plain<print>},
    {"lanes", "[/FORMAT] X", "Show it for all lanes of the wave", plain<showLanes>},
    {"display", "[/FORMAT] X", "Print it at every stop", plain<display>},
    {"undisplay", "", "End all of those", plain<undisplay>},
    {"x", "[/N FORMAT] X", "Show memory or LDS", plain<showMemory>},
    {"who", "X[@N]", "List the writes to those bytes, and go to the last", plain<showWriters>},
    {"info registers,registers,info r,i r", "[/FORMAT]", "Show EXEC, VCC, the SGPRs, and the work-item's VGPRs",
     plain<showRegisters>},
    {"info vgprs,vgprs", "[/FORMAT]", "Show all lanes of all VGPRs", plain<showVgprs>},
    {"info lds", "[/FORMAT]", "Show the work-group's LDS", plain<showLds>},
    {"info waves,waves,info threads", "", "List the work-group's waves", plain<showWaves>},
    {"info args,info buffers", "", "List the buffers, arguments and uniforms", plain<showBuffers>},
    {"info breakpoints,info b,i b,info watchpoints", "", "List the breakpoints and watchpoints",
     plain<showBreakpoints>},
    {"list,l", "[LINE|all]", "Show the source", plain<showSource>},
    {"disassemble,disas", "[LOCATION|all]", "Show the instructions", plain<showInstructions>},
    {"profile", "[lines] [group]", "Count what each instruction or line does, in the launch or in this work-group",
     plain<showProfile>},
    {"limit", "[N]", "Set after how many instructions a work-group is taken to run away", plain<setLimit>},
    {"echo", "[TEXT]", "Print the text", plain<echo>},
    {"help,h", "", "Show this list", plain<help>},
    {"quit,q,exit", "", "Leave", plain<quit>},
};

void help(Console& console, const Typed&) {
    Table table({"Command", "Short", "Does"});
    for (const Verb& verb : kVerbs) {
        const std::vector<std::string_view> names = split(verb.names, ',');
        const std::string usage =
            fmt::format("{}{} {}", verb.isReversible ? "[reverse-]" : "", names[0], verb.arguments);
        console.record["commands"].push_back({{"usage", trim(usage)}, {"help", verb.help}});
        table.add({usage, names.size() > 1 ? fmt::format("{}{}", verb.isReversible ? "[r]" : "", names[1]) : "",
                   std::string(verb.help)});
    }
    if (!console.isJson) table.print();
}

// Takes the name off the line, if it starts with it.
bool takeName(std::string_view& line, std::string_view name) {
    return (line.size() <= name.size() || !(isWordCharacter(line[name.size()]) || line[name.size()] == '-')) &&
           consume(line, name);
}

void run(Console& console, const Verb& verb, std::string_view rest, Direction direction) {
    Typed typed;
    if (consume(rest = trim(rest), "/") && contains(verb.arguments, "FORMAT")) typed.format = takeUntil(rest, ' ');
    typed.arguments = trim(rest);
    const bool needsMore = verb.arguments.ends_with(" X") || (!verb.arguments.empty() && verb.arguments[0] != '[');
    const bool takesNone = verb.arguments.empty() || verb.arguments == "[/FORMAT]";
    if (typed.arguments.empty() ? needsMore : takesNone && verb.run != plain<help>)
        throw std::runtime_error(
            std::string(trim(fmt::format("usage: {} {}", split(verb.names, ',')[0], verb.arguments))));
    verb.run(console, typed, direction);
}

}  // namespace

void Console::say(std::string_view line) const {
    if (!isJson) fmt::print("{}\n", line);
}

uint64_t countOf(Console& console, std::string_view text, uint64_t absent) {
    if (text.empty()) return absent;
    const debug::Value value = console.debugger.evaluate(text);
    const int64_t count = integerOf(value.type, value.lanes[console.state().view->lane]);
    if (!value.whyUnknown.empty() || value.type.kind == debug::Kind::Float || count < 0)
        throw std::runtime_error(fmt::format("'{}' is no whole number from 0 up", text));
    return uint64_t(count);
}

void execute(Console& console, std::string_view line) {
    for (const Verb& verb : kVerbs) {
        const std::vector<std::string_view> names = split(verb.names, ',');
        for (const std::string_view name : names) {
            if (takeName(line, name)) return run(console, verb, line, Direction::Forward);
            if (verb.isReversible && takeName(line, fmt::format("{}{}", name == names[0] ? "reverse-" : "r", name)))
                return run(console, verb, line, Direction::Backward);
        }
    }
    throw std::runtime_error("there is no such command; 'help' lists them");
}

}  // namespace gpuscope::cli
