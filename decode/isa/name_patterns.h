// Opcode tables name runs of consecutive opcodes with a shell's braces: "s_{and,or}_b{32,64}" is four names.
#pragma once

#include <string>
#include <vector>

#include "decode/text.h"

namespace gpuscope::decode {

inline void expandName(const std::string& pattern, std::vector<std::string>& names) {
    const size_t open = pattern.find('{');
    if (open == pattern.npos) return names.push_back(pattern);
    const size_t close = pattern.find('}', open);
    const std::string list = pattern.substr(open + 1, close - open - 1) + ',';
    for (std::string_view choices = list; !choices.empty();) {
        const std::string choice(text::takeUntil(choices, ','));
        expandName(pattern.substr(0, open) + choice + pattern.substr(close + 1), names);
    }
}

// Patterns are separated by spaces.
inline std::vector<std::string> expandNames(std::string_view patterns) {
    std::vector<std::string> names;
    for (std::string_view pattern : text::split(patterns, ' ')) expandName(std::string(pattern), names);
    return names;
}

}  // namespace gpuscope::decode
