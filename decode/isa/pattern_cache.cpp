#include "decode/isa/pattern_cache.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "decode/isa/gcn_encoding.h"

namespace gpuscope::decode {
namespace {

// The lowest bit of each 8-bit field that may hold a VGPR's number. One that is zero may be unused, and is left out.
uint64_t vgprFields(Generation generation, uint64_t encoded) {
    using enum GcnEncoding;
    uint64_t fields = 0;
    const auto add = [&](std::initializer_list<unsigned> places) {
        for (unsigned at : places) fields |= uint64_t{(encoded >> at & 0xff) != 0} << at;
    };
    const auto addSource = [&](unsigned at) {
        if (encoded >> (at + 8) & 1) add({at});
    };
    switch (const GcnEncoding encoding = gcnEncoding(generation, uint32_t(encoded))) {
    case Vop1:
    case Vop2:
    case Vopc:
        // SDWA and DPP, whose second word changes what these fields mean.
        if (const uint64_t source = encoded & 0x1ef; source == 0xe9 || source == 0xea) break;
        addSource(0);
        if (encoding != Vop1) add({9});
        if (encoding != Vopc) add({17});
        break;
    case Vop3:
    case Vop3p:
        add({0});
        for (unsigned at : {32, 41, 50}) addSource(at);
        break;
    case Ds: add({32, 40, 48, 56}); break;
    case Flat: add({32, 40, 56}); break;
    case Mubuf:
    case Mtbuf: add({32, 40}); break;
    default: break;
    }
    return fields;
}

}  // namespace

PatternCache::PatternCache(const Chip& chip, uint32_t waveSize, size_t expectedWords)
    : decoder_(chip, waveSize),
      generation_(chip.generation),
      // On gfx11 the top bit of a 16-bit operand picks a half.
      vgprLimit_(chip.generation >= Generation::Gfx11 ? 128 : 256),
      patterns_(std::bit_ceil(std::clamp<size_t>(expectedWords, 16, 1 << 15))) {}

// A field is tied to an operand only when no other field or operand has the same number.
PatternCache::Pattern PatternCache::learn(uint64_t encoded, uint64_t fields, const Instruction& instruction) const {
    Pattern pattern{instruction.size == 4 ? UINT32_MAX : UINT64_MAX};
    pattern.fieldOf.fill(-1);
    const std::vector<Operand>& operands = instruction.operands;
    for (size_t i = 0; i < std::min(kMostOperands, operands.size()); ++i) {
        const auto isTwin = [&](const Operand& other) {
            return other.kind == OperandKind::Vector && other.index == operands[i].index;
        };
        if (!isTwin(operands[i]) || std::ranges::count_if(operands, isTwin) != 1 ||
            operands[i].index + operands[i].count > vgprLimit_)
            continue;
        uint64_t holders = 0;
        for (uint64_t rest = fields; rest; rest &= rest - 1)
            if ((encoded >> std::countr_zero(rest) & 0xff) == operands[i].index) holders |= rest & -rest;
        if (!std::has_single_bit(holders)) continue;
        pattern.fieldOf[i] = int8_t(std::countr_zero(holders));
        pattern.fixedBits &= ~(holders * 0xff);
    }
    pattern.value = encoded & pattern.fixedBits;
    return pattern;
}

bool PatternCache::renumber(const Pattern& pattern, uint64_t encoded, Instruction& instruction) const {
    char buffer[640];  // LlvmPrinter's longest line, and room for longer numbers.
    const std::string_view old = instruction.text;
    char* out = buffer;
    size_t copied = 0;
    for (size_t i = 0; i < instruction.operands.size() && instruction.operands[i].textLength != 0; ++i) {
        Operand& operand = instruction.operands[i];
        const size_t begin = operand.textBegin;
        const ptrdiff_t shift = (out - buffer) - ptrdiff_t(copied);
        operand.textBegin = uint16_t(ptrdiff_t(begin) + shift);
        if (i >= kMostOperands || pattern.fieldOf[i] < 0) continue;
        operand.index = encoded >> pattern.fieldOf[i] & 0xff;
        if (operand.index + operand.count > vgprLimit_) return false;
        size_t at = begin;
        while (old[at++] != 'v') continue;
        at += operand.count > 1;
        out = std::to_chars(std::copy(&old[copied], &old[at], out), std::end(buffer) - 1, operand.index).ptr;
        if (operand.count > 1) {
            *out++ = ':';
            out = std::to_chars(out, std::end(buffer), operand.index + operand.count - 1).ptr;
        }
        while (at < old.size() && old[at] >= '0' && old[at] <= ':') ++at;
        copied = at;
        operand.textLength = uint8_t(operand.textLength + (out - buffer) - ptrdiff_t(copied) - shift);
    }
    instruction.text.assign(buffer, std::copy(old.begin() + copied, old.end(), out));
    return true;
}

void PatternCache::append(std::span<const uint32_t> words, size_t at, std::vector<Instruction>& decoded) {
    if (at + 2 > words.size()) return decoded.push_back(decoder_.decode(words, at));
    const uint64_t encoded = words[at] | uint64_t{words[at + 1]} << 32;
    const uint64_t fields = vgprFields(generation_, encoded);
    // A second word follows the top bits 11, or a first source of 255. Guessing wrong only costs a miss.
    const uint64_t hashed =
        (words[at] >> 30 == 3 || (words[at] & 0x1ff) == 0xff ? encoded : words[at]) & ~(fields * 0xff);
    Pattern& pattern = patterns_[((hashed | fields) * 0x9e3779b97f4a7c15 >> 45) & (patterns_.size() - 1)];
    if (pattern.example != kNoInstruction && (encoded & pattern.fixedBits) == pattern.value) {
        Instruction& instruction = decoded.emplace_back(decoded[pattern.example]);
        instruction.offset = uint32_t(at * 4);
        if (renumber(pattern, encoded, instruction)) return;
        decoded.pop_back();
    }
    const Instruction& instruction = decoded.emplace_back(decoder_.decode(words, at));
    if (instruction.opcode == &dataOpcode() || instruction.size > 8) return;
    pattern = learn(encoded, fields, instruction);
    pattern.example = uint32_t(decoded.size() - 1);
}

}  // namespace gpuscope::decode
