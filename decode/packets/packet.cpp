#include "decode/packets/packet.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/packets/register_pairs.h"

namespace gpuscope::decode {
namespace {

uint32_t opcodeOf(const Packet& packet) {
    if (packet.type != PacketType::Dma) return packet.words[0] >> 8 & 0xff;
    return packet.table->generation() <= Generation::Gfx6 ? packet.words[0] >> 20 : packet.words[0] & 0xffff;
}

// A type 0 packet with this bit writes all its values to one register (R600 acceleration guide, "PM4").
bool writesOneRegister(const Packet& packet) { return packet.type == PacketType::Type0 && packet.words[0] >> 15 & 1; }

// Where a packet that sets registers starts, whether or not its opcode reaches that far.
uint32_t firstOffset(const Packet& packet) {
    if (packet.type == PacketType::Type0) return (packet.words[0] & 0x7fff) * 4;
    return packet.format->firstRegister + (packet.words[1] & 0xffff) * 4;
}

std::string expectedLength(const PacketFormat& format) {
    if (format.hasData) return fmt::format("at least {}", format.requiredWords);
    if (format.requiredWords == format.words.size()) return std::to_string(format.requiredWords);
    return fmt::format("{} or {}", format.requiredWords, format.words.size());
}

}  // namespace

std::string_view nameOf(Ring ring) {
    constexpr std::string_view kNames[] = {"graphics", "compute", "dma"};
    return kNames[size_t(ring)];
}

std::string Packet::name() const {
    if (format) return std::string(format->name);
    if (type == PacketType::Type3 || type == PacketType::Dma) return fmt::format("UNKNOWN_{:#04x}", opcodeOf(*this));
    return fmt::format("TYPE{}", int(type));
}

std::optional<FieldPlace> Packet::find(std::string_view stem, std::string_view suffix) const {
    if (!format) return std::nullopt;
    for (size_t index = 0; index < std::min(words.size(), format->words.size()); ++index) {
        for (const Field& each : format->words[index].fields) {
            if (each.name.size() == stem.size() + suffix.size() && each.name.starts_with(stem) &&
                each.name.ends_with(suffix)) {
                return FieldPlace{uint32_t(index), &each};
            }
        }
    }
    return std::nullopt;
}

std::optional<uint32_t> Packet::field(std::string_view fieldName) const {
    const auto place = find(fieldName);
    return place ? std::optional(place->field->extract(words[place->word])) : std::nullopt;
}

std::optional<GpuAddress> Packet::address(std::string_view name) const {
    if (const auto blocks = find(name, "_256B")) return GpuAddress{uint64_t{words[blocks->word]} << 8};
    const auto low = find(name, "_LO"), high = find(name, "_HI");
    if (!low) return std::nullopt;
    return joinAddress(words[low->word] & low->field->mask(), high ? high->field->extract(words[high->word]) : 0);
}

RegisterRun registerRun(const Packet& packet) {
    if (packet.type == PacketType::Type0) {
        if (packet.fault == PacketFault::BadType) return {};
        const auto values = packet.words.subspan(1);
        return {firstOffset(packet), writesOneRegister(packet) && !values.empty() ? values.last(1) : values};
    }
    if (!packet.format || !packet.format->setsRegisters || packet.words.size() < 2) return {};
    const uint32_t offset = firstOffset(packet), end = packet.format->endRegister;
    const size_t room = offset < end ? (end - offset) / 4 : 0;
    return {offset, packet.words.subspan(2, std::min(packet.words.size() - 2, room))};
}

std::vector<DecodedWord> decodeWords(const Packet& packet) {
    std::vector<DecodedWord> decoded;
    decoded.reserve(packet.words.size());
    if (packet.format) {
        for (const PacketWordFormat& format : packet.format->words) {
            if (decoded.size() == packet.words.size()) break;
            decoded.push_back(decodeWord(format, packet.words[decoded.size()]));
            if (format.target) decoded.back().registerOffset = format.target->offset;
        }
    } else {
        decoded.push_back({"HEADER", packet.words[0]});
    }
    const RegisterRun run = registerRun(packet);
    if (writesOneRegister(packet) && !run.values.empty()) {
        for (const uint32_t value : packet.words.subspan(1)) decoded.push_back(packet.table->decode(run.offset, value));
    } else {
        std::ranges::move(packet.table->decodeRun(run.offset, run.values), std::back_inserter(decoded));
    }
    for (const RegisterPair& pair : registerPairs(packet)) {
        while (decoded.size() < pair.word) decoded.push_back({"REG_OFFSETS", packet.words[decoded.size()]});
        decoded.push_back(packet.table->decode(pair.offset, packet.words[pair.word]));
    }
    while (decoded.size() < packet.words.size()) decoded.push_back({"DATA", packet.words[decoded.size()]});
    return decoded;
}

std::string describeFault(const Packet& packet) {
    const std::string_view generation = generationName(packet.table->generation());
    switch (packet.fault) {
    case PacketFault::None: return {};
    case PacketFault::Truncated:
        return fmt::format("{} is {} words long, but the buffer ends after {} of them", packet.name(),
                           packet.statedWords, packet.words.size());
    case PacketFault::BadType:
        return fmt::format("{:#010x} is a header of type {}, which {} does not have", packet.words[0], int(packet.type),
                           generation);
    case PacketFault::UnknownOpcode:
        return fmt::format("{} has no {} opcode {:#04x}", generation, packet.type == PacketType::Dma ? "DMA" : "type 3",
                           opcodeOf(packet));
    case PacketFault::BadLength:
        return fmt::format("the header makes {} {} words long; it takes {}", packet.name(), packet.statedWords,
                           expectedLength(*packet.format));
    case PacketFault::RegisterOutOfRange:
        if (!packet.format) return "a header of zero writes register 0; this is more likely data or unwritten memory";
        return fmt::format("{} writes registers {:#x} to {:#x}; it reaches only {:#x} to {:#x}", packet.name(),
                           firstOffset(packet), firstOffset(packet) + 4 * (std::max(packet.statedWords, 3U) - 3),
                           packet.format->firstRegister, packet.format->endRegister - 4);
    case PacketFault::UnreadableBuffer:
        return fmt::format("the {} words at {:#x} that {} runs are not all in known memory", *packet.field("IB_SIZE"),
                           uint64_t(*packet.address("IB_BASE_ADDR")), packet.name());
    case PacketFault::EndlessChain:
        return fmt::format(
            "the buffer at {:#x} that {} runs leads back to itself, is nested too deeply, or takes the "
            "submission past {} MiB of packets",
            uint64_t(*packet.address("IB_BASE_ADDR")), packet.name(), kMaxFollowedWords / (1 << 18));
    }
    return {};
}

}  // namespace gpuscope::decode
