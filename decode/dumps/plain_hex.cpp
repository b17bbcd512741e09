// Hexadecimal as it is pasted from logs, debuggers, hex dumpers and C sources.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "decode/dumps/text_forms.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

int digitValue(char c) {
    if (text::isDigit(c)) return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1;
}

struct Line {
    size_t number = 0;
    std::string label;  // The text before the data, less its numbers: lines of one dump share it.
    std::optional<uint64_t> offset;
    std::vector<std::string_view> tokens;
    bool repeats = false;  // "*": the line above, again up to the next offset.
};

// Enough for the longest dump, a byte at a time and with offsets.
void checkTokenCount(size_t count) {
    if (count <= 5 * kMaxDumpWords) return;
    throw std::runtime_error(fmt::format("the dump has more than {} words, which is the limit", kMaxDumpWords));
}

std::vector<std::string_view> tokensOf(std::string_view data) {
    constexpr std::string_view kSeparators = " \t,;{}[]()\"'";
    std::vector<std::string_view> tokens;
    for (size_t start = data.find_first_not_of(kSeparators); start != data.npos;) {
        const size_t end = std::min(data.find_first_of(kSeparators, start), data.size());
        tokens.push_back(data.substr(start, end - start));
        checkTokenCount(tokens.size());
        start = data.find_first_not_of(kSeparators, end);
    }
    return tokens;
}

bool isWord(std::string_view token) {
    const auto number = hexNumber(token);
    return number && (number->digits == 8 || number->prefixed);
}

// Comments, the text column of hexdump -C, and the arrow with which the kernel marks a bad word.
std::string_view withoutComment(std::string_view line) {
    for (const std::string_view start : {"//", "/*", "#", " |", "  >", "<--"}) line = line.substr(0, line.find(start));
    return text::trim(line);
}

// "00000010: 0069 01c0  .i..", whose last column can hold anything.
std::optional<Line> xxdLine(std::string_view whole) {
    std::string_view rest = whole;
    const auto offset = hexNumber(text::takeUntil(rest, ':'));
    const size_t column = rest.find("  ", 2);
    if (!offset || offset->digits != 8 || offset->prefixed || !rest.starts_with(' ')) return std::nullopt;
    if (column == rest.npos || std::ranges::all_of(tokensOf(rest), isWord)) return std::nullopt;
    return Line{.offset = offset->value, .tokens = tokensOf(rest.substr(0, column))};
}

Line splitLine(std::string_view whole) {
    if (auto line = xxdLine(whole)) return std::move(*line);
    std::string_view data = withoutComment(whole);
    size_t end = data.find_last_of(":=");
    // A closing bracket ends a log's prefix, unless it ends the line as it does a Python list.
    const size_t bracket = data.rfind("] ");
    if (bracket != data.npos && (end == data.npos || bracket > end)) end = bracket;
    Line line{.repeats = data == "*"};
    if (end != data.npos) {
        for (const std::string_view token : tokensOf(data.substr(0, end))) {
            const bool isSymbol = token.starts_with('<');
            if (std::ranges::none_of(token, text::isDigit) && !hexNumber(token) && !isSymbol) line.label += token;
        }
        if (const auto offset = hexNumber(data.substr(0, end))) line.offset = offset->value;
        data.remove_prefix(end + 1);
    }
    line.tokens = tokensOf(data);
    return line;
}

bool isData(const Line& line) {
    if (line.tokens.empty() ||
        !std::ranges::all_of(line.tokens, [](auto token) { return hexNumber(token).has_value(); }))
        return false;
    if (line.label.empty()) return true;
    // After a log's text, a short number is more likely a count than a word.
    const auto isByte = [](std::string_view token) { return token.size() == 2; };
    return std::ranges::all_of(line.tokens, isWord) ||
           (line.tokens.size() >= 4 && std::ranges::all_of(line.tokens, isByte));
}

// Words with a slip among them, which must not be passed over as if they were prose.
std::optional<std::string_view> damagedToken(const Line& line) {
    const auto nearlyWord = [](std::string_view token) {
        const auto digits = size_t(std::ranges::count_if(token, [](char c) { return digitValue(c) >= 0; }));
        return isWord(token) || (token.size() >= 8 && token.size() <= 10 && digits + 2 >= token.size() &&
                                 std::ranges::any_of(token, text::isDigit) && !text::containsAny(token, {".", "-"}));
    };
    if (line.tokens.empty() || !nearlyWord(line.tokens[0])) return std::nullopt;
    const auto bad = std::ranges::find_if(line.tokens, [](auto token) { return !hexNumber(token); });
    return bad == line.tokens.end() ? std::nullopt : std::optional(*bad);
}

// The lines of the label that has most data.
std::vector<Line> dataLines(std::span<const std::string_view> texts, Dump& dump) {
    std::vector<Line> lines;
    std::map<std::string, size_t> tokensByLabel;
    size_t tokens = 0;
    for (size_t index = 0; index < texts.size(); ++index) {
        Line line = splitLine(texts[index]);
        line.number = index + 1;
        checkTokenCount(tokens += line.tokens.size());
        if (isData(line)) tokensByLabel[line.label] += line.tokens.size();
        if (!line.tokens.empty()) lines.push_back(std::move(line));
    }
    const auto most = std::ranges::max_element(tokensByLabel, {}, [](const auto& entry) { return entry.second; });
    const std::string label = most == tokensByLabel.end() ? "" : most->first;
    size_t ignored = 0, firstIgnored = 0;
    std::erase_if(lines, [&](const Line& line) {
        if (line.repeats || (line.label == label && isData(line))) return false;
        if (const auto token = line.label == label ? damagedToken(line) : std::nullopt) {
            throw std::runtime_error(
                fmt::format("line {}: '{:.40}' is not a hexadecimal number; mend it, or put # before "
                            "a comment",
                            line.number, *token));
        }
        if (ignored++ == 0) firstIgnored = line.number;
        return true;
    });
    if (ignored)
        dump.notes.push_back(fmt::format("ignored {} lines of other text, from line {}", ignored, firstIgnored));
    return lines;
}

// od and hexdump put no colon after their offsets. A first column is one if it counts the bytes or words between.
void takeBareOffsets(std::vector<Line>& lines) {
    if (lines.size() < 2 || lines[0].tokens.size() < 2 || lines[0].offset) return;
    const uint64_t count = lines[0].tokens.size() - 1, width = hexNumber(lines[0].tokens[1])->digits / 2;
    for (const auto& [base, step] : {std::pair{16, count * width}, std::pair{8, count * width}, std::pair{16, count}}) {
        std::vector<uint64_t> offsets;
        bool fits = true, skips = false;
        for (const Line& line : lines) {
            if (line.repeats) {
                skips = true;
                continue;
            }
            const uint64_t offset = std::strtoull(std::string(line.tokens[0]).c_str(), nullptr, base);
            const uint64_t gap = offsets.empty() ? step : offset - offsets.back();
            fits &= gap == step || (gap > 0 && (skips || (gap < step && line.tokens.size() == 1)));
            skips = false;
            offsets.push_back(offset);
        }
        // Two lines are too few to tell, unless they start at 0.
        if (!fits || (offsets.size() < 3 && offsets[0] != 0)) continue;
        auto offset = offsets.begin();
        for (Line& line : lines) {
            if (line.repeats) continue;
            line.offset = *offset++;
            line.tokens.erase(line.tokens.begin());
        }
        return;
    }
}

enum class Unit : uint8_t { Words, Bytes, Halves };

Unit unitOf(const std::vector<Line>& lines, bool bareOffsets) {
    bool allBytes = true, allPairs = true, anyRun = false;
    for (const Line& line : lines) {
        for (const std::string_view token : line.repeats ? std::span<const std::string_view>{} : line.tokens) {
            const HexNumber number = *hexNumber(token);
            allBytes &= number.digits == 2;
            allPairs &= (number.digits == 4 || number.digits == 2) && !number.prefixed;
            anyRun |= number.digits > 16;
        }
    }
    if (allBytes || anyRun) return Unit::Bytes;
    // xxd prints pairs of bytes in their order; hexdump and od print them as 16-bit numbers.
    return !allPairs ? Unit::Words : bareOffsets ? Unit::Halves : Unit::Bytes;
}

void appendToken(std::string& bytes, std::string_view token, Unit unit, size_t lineNumber) {
    const HexNumber number = *hexNumber(token);
    if (unit == Unit::Bytes ? number.digits % 2 : number.digits > 8 && number.digits != 16) {
        throw std::runtime_error(fmt::format("line {}: {:.40} has {} digits, so it is not whole {}", lineNumber, token,
                                             number.digits, unit == Unit::Bytes ? "bytes" : "32-bit words"));
    }
    if (unit == Unit::Bytes) {
        token = token.substr(number.prefixed ? 2 : 0, number.digits);
        for (size_t at = 0; at < token.size(); at += 2)
            bytes += char(digitValue(token[at]) << 4 | digitValue(token[at + 1]));
        return;
    }
    const int size = unit == Unit::Halves ? 2 : number.digits == 16 ? 8 : 4;
    for (int index = 0; index < size; ++index) bytes += char(number.value >> 8 * index);
}

}  // namespace

std::optional<HexNumber> hexNumber(std::string_view token) {
    HexNumber number{.prefixed = text::consume(token, "0x") || text::consume(token, "0X")};
    while (number.prefixed && !token.empty() && ((token.back() | 32) == 'u' || (token.back() | 32) == 'l')) {
        token.remove_suffix(1);
    }
    for (const char c : token) {
        if (digitValue(c) < 0) return std::nullopt;
        number.value = number.value << 4 | uint64_t(digitValue(c));
        ++number.digits;
    }
    return number.digits ? std::optional(number) : std::nullopt;
}

Dump readPlainHex(std::span<const std::string_view> texts) {
    Dump notes;
    std::vector<Line> lines = dataLines(texts, notes);
    while (!lines.empty() && lines[0].repeats) lines.erase(lines.begin());
    if (lines.empty()) return notes;
    const bool hadOffsets = lines[0].offset.has_value();
    takeBareOffsets(lines);
    const Unit unit = unitOf(lines, !hadOffsets && lines[0].offset);

    std::string bytes, previous;
    for (size_t index = 0; index < lines.size() && bytes.size() <= 4 * kMaxDumpWords; ++index) {
        const Line& line = lines[index];
        if (!line.repeats) {
            previous.clear();
            for (const std::string_view token : line.tokens) appendToken(previous, token, unit, line.number);
            bytes += previous;
        } else if (index + 1 < lines.size() && lines[index + 1].offset && lines[0].offset && !previous.empty()) {
            const uint64_t end = std::min<uint64_t>(*lines[index + 1].offset - *lines[0].offset, 4 * kMaxDumpWords + 4);
            while (bytes.size() < end) bytes += previous;
        }
    }
    Dump dump = readDump(bytes, DumpForm::Binary);
    dump.form = unit == Unit::Words ? "hex words" : "hex bytes";
    dump.notes.insert(dump.notes.begin(), notes.notes.begin(), notes.notes.end());
    return dump;
}

}  // namespace gpuscope::decode
