// Breakpoints and watchpoints, made from what the user types.
#pragma once

#include "inspect/debug/target.h"

namespace gpuscope::inspect {

struct Breakpoint {
    debug::Trap trap;
    std::string subject;             // "line 12", "matmul+0x24", "product[5]", "v3".
    std::optional<SourceLine> line;  // Of one that was set on a line.
    debug::Type type;                // Of what is watched.
    bool isEnabled = true;
    bool isTemporary = false;
    uint64_t hits = 0;

    // "breakpoint", "read watchpoint".
    std::string_view kind() const;
    // "line 12, for any work-item if v3 > 0".
    std::string text() const;
};

// The parts of "SUBJECT [any] [if CONDITION]".
struct TrapWords {
    explicit TrapWords(std::string_view text);

    std::string_view subject, condition;
    bool isForAny = false;
};

// At LINE, FILE:LINE, *OFFSET, FUNCTION, FUNCTION+OFFSET, or each instruction of a name such as ds_read_b32 or ds_*.
// A line without code stands for the next that has some. Throws when there is no such place.
Breakpoint breakpointAt(const DebugCode& code, std::string_view location);
Breakpoint breakpointAt(const DebugCode& code, SourceLine line);

// Throws, saying why, when the code has no line table.
void requireLines(const DebugCode& code);

}  // namespace gpuscope::inspect
