// The debugger's commands, and what they print. Each makes either text or one JSON object.
#pragma once

#include "app/cli/json.h"
#include "inspect/debug/debug_text.h"

namespace gpuscope::cli {

namespace debug = decode::debug;

// One command as it was typed: "print/f v3".
struct Typed {
    std::string_view format;
    std::string_view arguments;

    // Null when none is given.
    const debug::NumberFormat* formatFor(const debug::Type& type) const {
        return format.empty() ? nullptr : &formatNamed(format, type);
    }
};

struct Console {
    inspect::Debugger& debugger;
    const bool isJson;

    Json record;                                                // Of the command that is running.
    std::vector<std::pair<std::string, std::string>> displays;  // Format and expression.
    std::optional<debug::Triple> shownItem;
    bool hasQuit = false;
    bool foundFault = false;

    const inspect::DebugTarget& target() const { return *debugger.target(); }
    const inspect::DebugState& state() const { return debugger.state(); }
    // A line of text; JSON has none.
    void say(std::string_view line) const;
};

// In commands.cpp. Throws for a command that is wrong.
void execute(Console& console, std::string_view line);
// The number that an expression has, or `absent` for no text.
uint64_t countOf(Console& console, std::string_view text, uint64_t absent);

// In state_output.cpp.
void showLaunch(Console& console);
void showStop(Console& console);
void showBreakpoint(Console& console, const inspect::Breakpoint& breakpoint);
void showWriters(Console& console, const Typed& typed);
void showWaves(Console& console, const Typed& typed);
void showBuffers(Console& console, const Typed& typed);
void showBreakpoints(Console& console, const Typed& typed);

// In value_output.cpp.
Json showValue(Console& console, const Typed& typed);
void showLanes(Console& console, const Typed& typed);
void showMemory(Console& console, const Typed& typed);
void showRegisters(Console& console, const Typed& typed);
void showVgprs(Console& console, const Typed& typed);
void showLds(Console& console, const Typed& typed);

// In code_output.cpp.
Json placeJson(const inspect::DebugCode& code, uint64_t address);
void showSource(Console& console, const Typed& typed);
void showInstructions(Console& console, const Typed& typed);
void showProfile(Console& console, const Typed& typed);

}  // namespace gpuscope::cli
