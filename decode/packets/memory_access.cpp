#include "decode/packets/memory_access.h"

#include <algorithm>

namespace gpuscope::decode {
namespace {

bool holds(const AccessRule::Condition& condition, const Packet& packet) {
    const bool isListed = std::ranges::count(condition.values, packet.field(condition.field).value_or(0)) > 0;
    return isListed != condition.isNegated;
}

uint64_t bytesOf(const AccessRule::Size& size, const Packet& packet) {
    const uint64_t dataWords = packet.words.size() - std::min(packet.words.size(), packet.format->words.size());
    const uint64_t count = size.countField.empty() ? dataWords : packet.field(size.countField).value_or(0);
    return size.bytes + size.bytesEach * count;
}

}  // namespace

std::vector<MemoryAccess> memoryAccesses(const Packet& packet) {
    if (!packet.format || packet.fault == PacketFault::Truncated || packet.fault == PacketFault::BadLength) return {};
    std::vector<MemoryAccess> accesses;
    for (const AccessRule& rule : packet.format->accesses) {
        if (!std::ranges::all_of(rule.conditions, [&](const auto& each) { return holds(each, packet); })) continue;
        // The address may be in words that are optional.
        if (const auto address = packet.address(rule.address))
            accesses.push_back({rule.address, *address, bytesOf(rule.size, packet), rule.alignment, rule.writes});
    }
    return accesses;
}

}  // namespace gpuscope::decode
