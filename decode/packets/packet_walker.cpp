#include "decode/packets/packet_walker.h"

#include <algorithm>

namespace gpuscope::decode {
namespace {

// A ring calls a buffer, which may call one more.
constexpr size_t kMaxNesting = 3;
// From GFX6 on, a NOP with this count is its header alone.
constexpr uint32_t kHeaderOnlyNop = 0xffff1000;

bool fitsLength(const PacketFormat& format, uint32_t words) {
    if (format.hasData) return words >= format.requiredWords;
    return words == format.requiredWords || words == format.words.size();
}

}  // namespace

PacketWalker::PacketWalker(Generation generation, Ring ring, std::span<const uint32_t> words, GpuAddress address,
                           const GpuMemory* memory)
    : table_(RegisterTable::of(generation)), ring_(ring), memory_(memory) {
    stack_.push_back({words, address});
}

std::optional<Packet> PacketWalker::next() {
    while (!stack_.empty() && stack_.back().position == stack_.back().words.size()) stack_.pop_back();
    if (stack_.empty()) return std::nullopt;

    Buffer& buffer = stack_.back();
    Packet packet{.table = &table_,
                  .words = buffer.words.subspan(buffer.position),
                  .buffer = buffer.address,
                  .offset = uint32_t(buffer.position * 4),
                  .statedWords = 1,
                  .depth = uint8_t(stack_.size() - 1)};
    if (ring_ == Ring::Dma) {
        measureDma(packet);
    } else {
        measurePm4(packet);
    }
    if (packet.statedWords > packet.words.size()) {
        packet.fault = PacketFault::Truncated;
    } else {
        packet.words = packet.words.first(packet.statedWords);
    }
    buffer.position += packet.words.size();
    if (memory_ && packet.fault == PacketFault::None && packet.format && packet.format->runsBuffer) follow(packet);
    return packet;
}

void PacketWalker::measurePm4(Packet& packet) const {
    const uint32_t header = packet.words[0], length = (header >> 16 & 0x3fff) + 2;
    packet.type = PacketType(header >> 30);
    if (packet.type == PacketType::Type3) {
        packet.format = table_.pm4Packet(uint8_t(header >> 8));
        if (header == kHeaderOnlyNop && table_.generation() >= Generation::Gfx6) return;
        packet.statedWords = length;
        if (!packet.format) {
            packet.fault = PacketFault::UnknownOpcode;
        } else if (!fitsLength(*packet.format, length)) {
            packet.fault = PacketFault::BadLength;
        } else if (packet.format->setsRegisters && packet.words.size() > 1 &&
                   packet.format->firstRegister + 4 * ((packet.words[1] & 0xffff) + length - 2) >
                       packet.format->endRegister) {
            packet.fault = PacketFault::RegisterOutOfRange;
        }
    } else if (packet.type == PacketType::Type0 && table_.generation() <= Generation::Gfx6) {
        packet.statedWords = length;
        if (header == 0) packet.fault = PacketFault::RegisterOutOfRange;
    } else if (packet.type != PacketType::Type2) {
        packet.fault = PacketFault::BadType;
        // A stretch of data is one fault, and not one for each of its words.
        const uint32_t firstGoodType = table_.generation() <= Generation::Gfx6 ? 0 : 2;
        while (packet.statedWords < packet.words.size() && packet.words[packet.statedWords] >> 30 < firstGoodType) {
            ++packet.statedWords;
        }
    }
}

void PacketWalker::measureDma(Packet& packet) const {
    packet.type = PacketType::Dma;
    packet.format = table_.dmaPacket(packet.words[0]);
    if (!packet.format) {
        packet.fault = PacketFault::UnknownOpcode;
        packet.statedWords = uint32_t(packet.words.size());
        return;
    }
    // The optional words of an SDMA packet describe DCC metadata.
    packet.statedWords =
        packet.field("DCC").value_or(0) ? uint32_t(packet.format->words.size()) : packet.format->requiredWords;
    if (packet.format->hasData)
        packet.statedWords += packet.field("COUNT").value_or(0) + packet.format->dataBeyondCount;
}

void PacketWalker::follow(Packet& packet) {
    const GpuAddress address{uint64_t(*packet.address("IB_BASE_ADDR")) & ~uint64_t{3}};
    const uint32_t size = *packet.field("IB_SIZE");
    const bool chains = packet.field("CHAIN").value_or(0);
    Buffer& caller = stack_.back();
    const bool running = std::ranges::any_of(stack_, [&](const Buffer& buffer) {
        return buffer.address == address || buffer.chainedFrom.contains(address);
    });
    if (running || (!chains && stack_.size() == kMaxNesting) || followedWords_ + size > kMaxFollowedWords) {
        packet.fault = PacketFault::EndlessChain;
        if (chains) caller.position = caller.words.size();
        return;
    }
    followedWords_ += size;
    std::vector<uint32_t>& words = followed_.emplace_back(size);
    const size_t known = memory_->read(address, std::as_writable_bytes(std::span(words))) / 4;
    if (known < size) packet.fault = PacketFault::UnreadableBuffer;
    words.resize(known);
    if (chains) {
        caller.chainedFrom.insert(caller.address);
        caller = {words, address, 0, std::move(caller.chainedFrom)};
    } else {
        stack_.push_back({words, address});
    }
}

}  // namespace gpuscope::decode
