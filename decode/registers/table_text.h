// Splits the text of tables/ into statements. It is all here, so that the shim shares it without linking decode/.
#pragma once

#include <algorithm>
#include <charconv>
#include <span>
#include <stdexcept>

#include "decode/chips/chip.h"
#include "decode/registers/packet_effects.h"
#include "decode/text.h"

namespace gpuscope::decode::table_text {

using Tokens = std::span<const std::string_view>;

[[noreturn]] inline void fail(std::string_view what, std::string_view token) {
    throw std::logic_error("register tables: " + std::string(what) + " '" + std::string(token) + "'");
}

inline uint32_t number(std::string_view digits, int base) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error != std::errc{} || end != digits.data() + digits.size()) fail("bad number", digits);
    return value;
}

inline Generation generationNamed(std::string_view name) {
    constexpr std::string_view kNames[] = {"r600", "r700", "evergreen", "cayman",  "gfx6", "gfx7",
                                           "gfx8", "gfx9", "gfx10",     "gfx10.3", "gfx11"};
    const auto* found = std::ranges::find(kNames, name);
    if (found == std::end(kNames)) fail("unknown generation", name);
    return Generation(found - kNames);
}

inline bool sectionHolds(std::string_view heading, Generation generation) {
    heading = heading.substr(1, heading.size() - 2);
    const std::string_view first = text::takeUntil(heading, ' ');
    return generationNamed(first) <= generation && generation <= generationNamed(heading.empty() ? first : heading);
}

// The tokens of each statement that holds for the generation. An indented line continues the one above.
inline std::vector<std::vector<std::string_view>> statements(std::string_view table, Generation generation) {
    std::vector<std::vector<std::string_view>> found;
    bool holds = false;
    while (!table.empty()) {
        std::string_view line = text::takeUntil(table, '\n');
        if (line.starts_with('[')) {
            holds = sectionHolds(line, generation);
        } else if (holds && !line.empty() && !line.starts_with('#')) {
            if (!line.starts_with(' ')) found.emplace_back();
            while (!line.empty()) {
                if (const auto token = text::takeUntil(line, ' '); !token.empty()) found.back().push_back(token);
            }
        }
    }
    return found;
}

// A packet's clauses follow its words.
inline bool isAccess(std::string_view token) { return token == "reads" || token == "writes"; }
inline bool startsClause(std::string_view token) {
    return isAccess(token) || text::isAnyOf(token, {"draws", "dispatches", "acts"});
}

inline PacketWork workOf(Tokens packet) {
    const auto says = [&](std::string_view verb) { return std::ranges::find(packet, verb) != packet.end(); };
    if (says("draws")) return PacketWork::Draw;
    if (says("dispatches")) return PacketWork::Dispatch;
    return says("acts") || says("writes") ? PacketWork::Other : PacketWork::None;
}

}  // namespace gpuscope::decode::table_text
