// Small operations on text, shared by the parsers of assembly, NIR and logs.
#pragma once

#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::decode::text {

using Words = std::initializer_list<std::string_view>;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isWordCharacter(char c) { return isDigit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

constexpr bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

constexpr bool isAnyOf(std::string_view text, Words choices) {
    for (std::string_view choice : choices)
        if (text == choice) return true;
    return false;
}

constexpr bool startsWithAny(std::string_view text, Words prefixes) {
    for (std::string_view prefix : prefixes)
        if (text.starts_with(prefix)) return true;
    return false;
}

constexpr bool containsAny(std::string_view text, Words parts) {
    for (std::string_view part : parts)
        if (contains(text, part)) return true;
    return false;
}

constexpr std::string_view trim(std::string_view text) {
    constexpr std::string_view kBlank = " \t\r\n";
    const size_t first = text.find_first_not_of(kBlank);
    return first == text.npos ? text.substr(0, 0) : text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

inline std::string lowerCase(std::string_view text) {
    std::string lower;
    for (char c : text) lower += c >= 'A' && c <= 'Z' ? char(c | 32) : c;
    return lower;
}

// Removes `prefix` if the text starts with it.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

// Removes and returns what comes before the first `separator`, or all when there is none.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(taken.size() + (taken.size() < text.size()));
    return taken;
}

// What follows the first `marker`; empty when there is none.
constexpr std::string_view after(std::string_view text, std::string_view marker) {
    const size_t at = text.find(marker);
    return text.substr(at == text.npos ? text.size() : at + marker.size());
}

// The parts between separators, trimmed, without the empty ones.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty())
        if (const std::string_view part = trim(takeUntil(text, separator)); !part.empty()) parts.push_back(part);
    return parts;
}

// Removes a leading decimal or 0x number, which may be negative.
inline std::optional<int64_t> takeNumber(std::string_view& text) {
    std::string_view rest = text;
    const bool negative = consume(rest, "-");
    const int base = consume(rest, "0x") ? 16 : 10;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
    if (error != std::errc{}) return std::nullopt;
    text.remove_prefix(size_t(end - text.data()));
    return int64_t(negative ? 0 - value : value);
}

inline std::optional<int64_t> leadingNumber(std::string_view text) { return takeNumber(text); }

}  // namespace gpuscope::decode::text
