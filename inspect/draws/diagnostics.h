// A compiler's log as messages that point at lines.
#pragma once

#include <vector>

#include "replay/protocol/observations.h"

namespace gpuscope::inspect {

struct Diagnostic {
    std::string source;             // Its name; empty for a link.
    uint32_t line = 0, column = 0;  // From 1; 0 where the compiler does not say.
    bool isError = false;
    std::string text;

    // "fragment.frag:3:5: error: ...", as editors read it.
    std::string fullText() const;
};

// It knows how Mesa, clang, PoCL and the closed drivers write a place. A failure always gives an error.
std::vector<Diagnostic> diagnosticsIn(const replay::BuildLog& log, const std::string& source);

}  // namespace gpuscope::inspect
