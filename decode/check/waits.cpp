#include "decode/check/waits.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "decode/packets/comparison.h"
#include "decode/packets/memory_access.h"

namespace gpuscope::decode {
namespace {

constexpr uint64_t kLargestTrackedWrite = 64;
constexpr uint64_t kQueryBytes = 16 * 32;  // Each render backend writes a pair of counters of its own.
constexpr uint32_t kEqual = 3;

// The words that a packet writes from its own body; empty when they come from elsewhere.
std::span<const uint32_t> immediateWords(const Packet& packet) {
    if (packet.is("WRITE_DATA") && !packet.field("WR_ONE_ADDR").value_or(0)) return packet.words.subspan(4);
    const auto data = packet.find("DATA_LO");
    const uint32_t source = packet.field("DATA_SEL").value_or(0);
    return data && (source == 1 || source == 2) ? packet.words.subspan(data->word) : std::span<const uint32_t>{};
}

}  // namespace

bool WaitChecker::see(const Packet& packet, PacketId id, uint32_t queue, const GpuMemory* memory) {
    if (std::exchange(submission_, id.submission) != id.submission) bulkWrites_.clear();
    if (packet.fault != PacketFault::None) return false;
    const size_t suspects = suspects_.size();
    if (packet.is("WAIT_REG_MEM")) seeWait(packet, id, queue, memory);
    for (const MemoryAccess& access : memoryAccesses(packet)) {
        if (!access.writes) continue;
        const bool isQuery = packet.is("EVENT_WRITE") || packet.is("EVENT_WRITE_ZPASS");
        const uint64_t bytes = isQuery ? kQueryBytes : access.bytes;
        if (bytes > kLargestTrackedWrite) {
            addBulkWrite(access.address, access.address + bytes);
            continue;
        }
        const std::span<const uint32_t> words = immediateWords(packet);
        for (uint64_t word = 0; word * 4 < bytes; ++word) {
            writes_[access.address + word * 4][queue] = {
                word < words.size() ? std::optional(words[word]) : std::nullopt, id.submission};
        }
    }
    return suspects_.size() > suspects;
}

void WaitChecker::addBulkWrite(GpuAddress start, GpuAddress end) {
    auto after = bulkWrites_.upper_bound(end);
    while (after != bulkWrites_.begin() && std::prev(after)->second >= start) {
        const auto joined = std::prev(after);
        start = std::min(start, joined->first);
        end = std::max(end, joined->second);
        bulkWrites_.erase(joined);
    }
    bulkWrites_.emplace_hint(after, start, end);
}

void WaitChecker::seeWait(const Packet& packet, PacketId id, uint32_t queue, const GpuMemory* memory) {
    const auto field = [&](std::string_view name) { return packet.field(name).value_or(0); };
    const uint32_t function = field("FUNCTION"), reference = field("REFERENCE"), mask = field("MASK");
    if (field("OPERATION")) return;  // It writes a register and polls another: the words mean something else.
    if (function == kEqual && reference & ~mask) {
        suspects_.push_back(
            {id,
             queue,
             std::nullopt,
             {Rule::EndlessWait, "MASK",
              fmt::format("it waits for {:#x}, which no value has under the mask {:#x}", reference, mask),
              "widen MASK, or clear those bits of REFERENCE"}});
        return;
    }
    const auto address = packet.address("ADDRESS");
    if (!field("MEM_SPACE") || !address) return;
    const auto after = bulkWrites_.upper_bound(*address);
    if (after != bulkWrites_.begin() && std::prev(after)->second > *address) return;

    std::optional<Write> last;
    if (const auto word = writes_.find(*address); word != writes_.end() && word->second.contains(queue))
        last = word->second.at(queue);
    if (last && (!last->value || satisfies(function, *last->value & mask, reference))) return;
    uint32_t value = last ? *last->value : 0;
    const bool writtenHere = last && last->submission == id.submission;
    if (!writtenHere) {
        if (!memory || memory->read(*address, std::as_writable_bytes(std::span(&value, 1))) < sizeof value) return;
        if (satisfies(function, value & mask, reference)) return;
    }
    suspects_.push_back(
        {id,
         queue,
         address,
         {Rule::EndlessWait, "REFERENCE",
          fmt::format(
              "it waits until the word at {:#x}, masked by {:#x}, is {} {:#x}; {} {:#x}, and no other packet writes it",
              uint64_t(*address), mask, packet.find("FUNCTION")->field->valueName(function), reference,
              writtenHere ? "an earlier packet sets it to" : "it holds", value),
          "write that value before the wait or from another ring, or correct REFERENCE"}});
}

std::vector<std::pair<PacketId, Finding>> WaitChecker::endlessWaits() const {
    std::vector<std::pair<PacketId, Finding>> waits;
    for (const Suspect& suspect : suspects_) {
        const auto word = suspect.address ? writes_.find(*suspect.address) : writes_.end();
        const bool anotherQueueWrites =
            word != writes_.end() && word->second.size() > word->second.count(suspect.queue);
        if (!anotherQueueWrites) waits.emplace_back(suspect.id, suspect.finding);
    }
    return waits;
}

}  // namespace gpuscope::decode
