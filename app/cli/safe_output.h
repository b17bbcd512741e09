// Keeps the control characters of a file's names and sources from reaching the terminal, which would obey them.
#pragma once

#include <string_view>

namespace gpuscope::cli {

// From now on, stdout and stderr show them as \u001b, which means the same inside a JSON string. Tabs and line ends
// pass.
void escapeControlCharacters();

// To standard error, for gpuscope's own control of the terminal.
void printUnescaped(std::string_view text);

// Returns the errno of the first write to stdout that failed, or 0.
int flushOutput();

}  // namespace gpuscope::cli
