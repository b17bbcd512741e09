#include "decode/registers/register_table.h"

#include <fmt/core.h>

#include <bit>
#include <memory>
#include <mutex>

#include "decode/registers/table_reader.h"

namespace gpuscope::decode {
namespace {

// A later line replaces what an earlier one defined, so the order matters.
// clang-format off
constexpr char kTables[] =
#include "decode/registers/kernel.inc"
#include "decode/registers/registers.inc"
#include "decode/registers/descriptors.inc"
#include "decode/registers/packets.inc"
    ;
// clang-format on

}  // namespace

RegisterTable::RegisterTable(Generation generation)
    : generation_(generation), registerAtWord_(kRegisterSpaceBytes / 4) {
    TableReader(*this).read({kTables, sizeof kTables - 1});
}

const RegisterTable& RegisterTable::of(Generation generation) {
    struct Slot {
        std::once_flag once;
        std::unique_ptr<RegisterTable> table;
    };
    static std::array<Slot, size_t(Generation::Gfx11) + 1> slots;
    Slot& slot = slots.at(size_t(generation));
    std::call_once(slot.once, [&] { slot.table.reset(new RegisterTable(generation)); });
    return *slot.table;
}

const Register* RegisterTable::at(uint32_t offset) const {
    return offset < kRegisterSpaceBytes ? registerAtWord_[offset / 4] : nullptr;
}

const Register* RegisterTable::named(std::string_view name) const {
    const auto found = registerNamed_.find(name);
    return found == registerNamed_.end() ? nullptr : found->second;
}

const WordFormat* RegisterTable::word(std::string_view name) const {
    const auto found = wordNamed_.find(name);
    return found == wordNamed_.end() ? named(name) : found->second;
}

const PacketFormat* RegisterTable::dmaPacket(uint32_t header) const {
    // The most particular match wins, and of two alike the later.
    const PacketFormat* best = nullptr;
    for (const PacketFormat* format : dmaPackets_) {
        if ((header & format->opcodeMask) != format->opcode) continue;
        if (!best || std::popcount(format->opcodeMask) >= std::popcount(best->opcodeMask)) best = format;
    }
    return best;
}

DecodedWord RegisterTable::decode(uint32_t offset, uint32_t value) const {
    const Register* known = at(offset);
    DecodedWord word = known ? decodeWord(*known, value) : DecodedWord{fmt::format("{:#x}", offset), value};
    word.registerOffset = offset;
    return word;
}

uint32_t RegisterTable::resourceWords() const { return generation_ <= Generation::R700 ? 7 : 8; }

std::vector<DecodedWord> RegisterTable::decodeRun(uint32_t offset, std::span<const uint32_t> values) const {
    std::vector<DecodedWord> words;
    for (size_t index = 0; index < values.size(); ++index) {
        words.push_back(decode(offset + 4 * uint32_t(index), values[index]));
        constexpr std::string_view kTexture = "SQ_TEX_RESOURCE_WORD";
        if (!words.back().name.starts_with(kTexture)) continue;
        const std::string suffix = words.back().name.substr(kTexture.size());  // "2_17": word 2 of resource 17.
        const size_t last = index + resourceWords() - 1 - size_t(suffix[0] - '0');
        if (last >= values.size() || !(values[last] >> 30 & 1)) continue;
        DecodedWord vertex = decodeWord(*word(fmt::format("SQ_VTX_CONSTANT_WORD{}", suffix[0])), values[index]);
        words.back().name = "SQ_VTX_CONSTANT_WORD" + suffix;
        words.back().fields = std::move(vertex.fields);
    }
    return words;
}

}  // namespace gpuscope::decode
