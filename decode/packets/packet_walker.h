// Splits a command buffer into packets, checks their lengths, and follows the buffers that they call or chain to.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::decode {

// Any words are accepted: what is wrong with them comes back in Packet::fault, and the walk always ends.
class PacketWalker {
public:
    // Without `memory`, calls to other buffers are listed and not followed.
    PacketWalker(Generation generation, Ring ring, std::span<const uint32_t> words, GpuAddress address = {},
                 const GpuMemory* memory = nullptr);

    // A packet's words stay valid for as long as both the walker and the words that it was given.
    std::optional<Packet> next();

private:
    struct Buffer {
        std::span<const uint32_t> words;
        GpuAddress address;
        size_t position = 0;
        std::unordered_set<GpuAddress> chainedFrom;
    };

    void measurePm4(Packet& packet) const;
    void measureDma(Packet& packet) const;
    void follow(Packet& packet);

    const RegisterTable& table_;
    Ring ring_;
    const GpuMemory* memory_;
    std::vector<Buffer> stack_;
    std::deque<std::vector<uint32_t>> followed_;
    size_t followedWords_ = 0;
};

}  // namespace gpuscope::decode
