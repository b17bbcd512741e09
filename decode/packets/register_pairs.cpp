#include "decode/packets/register_pairs.h"

namespace gpuscope::decode {

std::vector<RegisterPair> registerPairs(const Packet& packet) {
    const PacketFormat* format = packet.format;
    if (!format || !format->endRegister || format->setsRegisters || !format->name.starts_with("SET_")) return {};
    // After their count, the packed forms have two offsets in a word, and then the two values.
    const auto start = uint32_t(format->words.size());
    const uint32_t values = start > 1 ? 2 : 1;
    std::vector<RegisterPair> pairs;
    for (uint32_t at = start; at + values < packet.words.size(); at += 1 + values) {
        for (uint32_t i = 0; i < values; ++i) {
            const uint32_t offset = format->firstRegister + 4 * (packet.words[at] >> 16 * i & 0xffff);
            if (offset < format->endRegister) pairs.push_back({offset, at + 1 + i});
        }
    }
    return pairs;
}

}  // namespace gpuscope::decode
