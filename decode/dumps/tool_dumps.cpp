// The forms in which the kernel, umr and Mesa print command words, one to a line.
#include <fmt/core.h>

#include <stdexcept>

#include "decode/dumps/text_forms.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using Lines = std::span<const std::string_view>;

// The hexadecimal number that `rest` starts with, after any blanks.
std::optional<HexNumber> leadingHex(std::string_view rest) {
    rest = text::trim(rest);
    size_t end = 0;
    while (end < rest.size() && text::isWordCharacter(rest[end])) ++end;
    return hexNumber(rest.substr(0, end));
}

// "r[  512]=0xc0033700 *" of radeon's debugfs, "ib[3]=0xC0001000" of its log, "gfx.ring[ 481] == 0xffff1000" of umr.
std::optional<Dump> readIndexed(Lines lines) {
    Dump dump;
    std::optional<int64_t> umrReadPointer;
    for (const std::string_view line : lines) {
        if (text::contains(line, ".rptr == ")) umrReadPointer = text::leadingNumber(text::after(line, ".rptr == "));
        const size_t open = line.substr(0, line.find('=')).rfind('[');
        if (open == line.npos || open == 0 || !text::isWordCharacter(line[open - 1])) continue;
        std::string_view rest = line.substr(open + 1);
        const auto index = text::leadingNumber(text::trim(text::takeUntil(rest, ']')));
        rest = text::trim(rest);
        if (!index || !(text::consume(rest, "==") || text::consume(rest, "="))) continue;
        const auto word = leadingHex(rest);
        if (!word || word->digits != 8) continue;
        const std::string_view name = line.substr(0, open);
        if (name.ends_with(".ring") || name == "r" || name.ends_with(" r")) dump.isRing = true;
        dump.form = name.ends_with(".ring") ? "umr ring" : dump.isRing ? "radeon ring" : "indexed words";
        if (text::contains(rest, " *") || index == umrReadPointer) dump.readPointer = uint32_t(dump.words.size());
        dump.words.push_back(uint32_t(word->value));
    }
    return dump.words.empty() ? std::nullopt : std::optional(std::move(dump));
}

// umr --ring-stream: "[0x1@0x100000000 + 0x0004]  [  0x00000014]  |---> ...", a buffer at a time.
std::optional<Dump> readUmrStream(Lines lines) {
    Dump dump{.form = "umr stream"};
    size_t buffers = 0;
    std::string_view lastPlace;
    for (const std::string_view line : lines) {
        if (text::contains(line, "Decoding IB at ")) ++buffers;
        std::string_view rest = line;
        const std::string_view place = text::takeUntil(rest, ']');
        rest = text::trim(rest);
        if (!text::contains(place, "@0x") || !text::contains(place, " + 0x")) continue;
        if (!text::consume(rest, "[") && !text::consume(rest, "=")) continue;
        // A word with many fields takes several lines.
        const auto word = leadingHex(rest);
        if (word && word->digits == 8 && place != lastPlace) dump.words.push_back(uint32_t(word->value));
        lastPlace = place;
    }
    if (buffers > 1) dump.notes.push_back(fmt::format("the dump's {} buffers are shown one after another", buffers));
    return dump.words.empty() ? std::nullopt : std::optional(std::move(dump));
}

// amdgpu's device core dump: "ring name: gfx", "Rptr: 0x.. Wptr: 0x..", then "0x4 \t 0xc0012800" for each word.
std::optional<Dump> readCoreDump(Lines lines, Ring ring) {
    const std::string_view wanted = ring == Ring::Graphics ? "gfx" : ring == Ring::Compute ? "comp" : "sdma";
    Dump dump{.form = "amdgpu core dump"};
    std::string names;
    uint64_t readPointer = 0, writePointer = 0;
    bool reading = false;
    for (std::string_view line : lines) {
        if (text::consume(line, "ring name: ")) {
            names += fmt::format("{}{}", names.empty() ? "" : ", ", line.substr(0, 32));
            reading = dump.words.empty() && line.starts_with(wanted);
            if (reading) dump.notes.push_back(fmt::format("this is ring {}", line.substr(0, 32)));
        } else if (reading && text::consume(line, "Rptr: ")) {
            readPointer = leadingHex(line).value_or(HexNumber{}).value;
            writePointer = leadingHex(text::after(line, "Wptr: ")).value_or(HexNumber{}).value;
        } else if (reading && line.starts_with("0x")) {
            const auto word = leadingHex(line.substr(std::min(line.find_first_of(" \t"), line.size())));
            if (word) dump.words.push_back(uint32_t(word->value));
        }
    }
    if (names.empty()) return std::nullopt;
    if (dump.words.empty()) {
        throw std::runtime_error(fmt::format("the core dump has no {} ring; it has {:.200}", wanted, names));
    }
    unwrapRing(dump, readPointer, writePointer);
    return dump;
}

// GALLIUM_DDEBUG and RADV's hang reports: between "---- IB begin ----" and its end, each word starts a line.
// AMD_DEBUG=ib names the ring there: "---- GFX begin (dw = 0) ----".
std::optional<Dump> readMesaDump(Lines lines) {
    Dump dump{.form = "Mesa dump"};
    bool reading = false;
    for (const std::string_view line : lines) {
        if (line.starts_with("-----") && text::containsAny(line, {" IB", " (dw = "})) {
            reading = text::contains(line, " begin ");
        } else if (const auto word = reading ? leadingHex(line) : std::nullopt; word && word->digits == 8) {
            if (!word->prefixed) dump.words.push_back(uint32_t(word->value));
        }
    }
    return dump.words.empty() ? std::nullopt : std::optional(std::move(dump));
}

}  // namespace

std::optional<Dump> readToolDump(Lines lines, Ring ring) {
    if (auto dump = readCoreDump(lines, ring)) return dump;
    if (auto dump = readMesaDump(lines)) return dump;
    if (auto dump = readUmrStream(lines)) return dump;
    return readIndexed(lines);
}

}  // namespace gpuscope::decode
