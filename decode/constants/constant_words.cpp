#include "decode/constants/constant_words.h"

#include <fmt/core.h>

#include <bit>

#include "decode/texel/numbers.h"

namespace gpuscope::decode {
namespace {

using Words = std::span<const std::optional<uint32_t>>;

std::optional<uint64_t> scalarAt(Words words, uint64_t offset, uint32_t bytes) {
    uint64_t value = 0;
    for (uint64_t at = offset; at < offset + bytes; ++at) {
        if (at / 4 >= words.size() || !words[at / 4]) return std::nullopt;
        value |= uint64_t{*words[at / 4] >> at % 4 * 8 & 0xff} << (at - offset) * 8;
    }
    return value;
}

std::string scalarText(const Member& member, uint64_t bits) {
    const uint32_t unused = 64 - 8 * member.componentBytes;
    switch (member.kind) {
    case ScalarKind::Float:
        if (member.componentBytes == 8) return fmt::format("{}", std::bit_cast<double>(bits));
        return fmt::format(
            "{}", float(numberOf({0, uint8_t(8 * member.componentBytes), TexelNumber::Float}, uint32_t(bits))));
    case ScalarKind::Signed: return std::to_string(int64_t(bits << unused) >> unused);
    case ScalarKind::Unsigned: return std::to_string(bits);
    case ScalarKind::Boolean: return bits ? "true" : "false";
    case ScalarKind::Pointer:
    case ScalarKind::Opaque: break;
    }
    return member.target.empty() ? fmt::format("{:#x}", bits) : fmt::format("{:#x}: {}", bits, member.target);
}

std::string scalarName(const Member& member, uint32_t element, uint32_t column, uint32_t row) {
    std::string name = member.name;
    if (member.isArray || member.count > 1) name += fmt::format("[{}]", element);
    if (member.columns > 1) name += fmt::format("[{}]", column);
    if (member.rows > 4) return name + fmt::format(".s{:x}", row);
    return member.rows > 1 ? name + '.' + "xyzw"[row] : name;
}

class Labeller {
public:
    explicit Labeller(Words words) : words_(words), labelled_(words.size()), takenBytes_(words.size()) {
        for (size_t index = 0; index < words.size(); ++index) labelled_[index] = {uint32_t(4 * index), words[index]};
    }

    void add(const Member& member) {
        for (uint32_t element = 0; element < member.count; ++element) {
            if (member.offsetOf(element, 0, 0) >= 4 * words_.size()) return;
            for (uint32_t column = 0; column < member.columns; ++column) {
                for (uint32_t row = 0; row < member.rows; ++row) addScalar(member, element, column, row);
            }
        }
    }

    std::vector<ConstantWord> take() { return std::move(labelled_); }

private:
    void addScalar(const Member& member, uint32_t element, uint32_t column, uint32_t row) {
        const uint64_t offset = member.offsetOf(element, column, row);
        if (offset / 4 >= words_.size() || takenBytes_[offset / 4] >> offset % 4 & 1) return;
        takenBytes_[offset / 4] |= uint8_t(((1U << member.componentBytes) - 1) << offset % 4);
        const auto bits = scalarAt(words_, offset, member.componentBytes);
        const std::string name = scalarName(member, element, column, row);
        ConstantWord& word = labelled_[offset / 4];
        // Scalars of less than a word share one.
        const std::string_view comma = word.name.empty() ? "" : ", ";
        word.name += fmt::format("{}{}", comma, name);
        if (bits) word.text += fmt::format("{}{}", comma, scalarText(member, *bits));
        if (word.type.empty()) word.type = member.type;
        word.isImplicit = member.isImplicit;
        if (member.componentBytes < 8 || offset / 4 + 1 >= words_.size() || takenBytes_[offset / 4 + 1]) return;
        takenBytes_[offset / 4 + 1] = 0xf;
        ConstantWord& high = labelled_[offset / 4 + 1];
        high.name = name + " (high)";
        high.type = member.type;
        high.isImplicit = member.isImplicit;
    }

    Words words_;
    std::vector<ConstantWord> labelled_;
    std::vector<uint8_t> takenBytes_;
};

}  // namespace

uint64_t Member::offsetOf(uint32_t element, uint32_t column, uint32_t row) const {
    const bool byRows = rowMajor && columns > 1;
    return offset + uint64_t{element} * arrayStride + uint64_t{byRows ? row : column} * matrixStride +
           uint64_t{byRows ? column : row} * componentBytes;
}

uint64_t Member::end() const { return count ? offsetOf(count - 1, columns - 1, rows - 1) + componentBytes : offset; }

std::vector<ConstantWord> labelWords(Words words, std::span<const Member> members) {
    Labeller labeller(words);
    for (const Member& member : members) labeller.add(member);
    return labeller.take();
}

std::string_view nameOf(WordUse use) {
    constexpr std::string_view kNames[] = {"unknown", "unread", "maybe", "read"};
    return kNames[size_t(use)];
}

}  // namespace gpuscope::decode
