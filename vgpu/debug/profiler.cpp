#include "vgpu/debug/profiler.h"

#include <algorithm>
#include <bit>

namespace gpuscope::vgpu {
namespace {

using decode::debug::Counts;

constexpr uint64_t kLineBytes = 64;
constexpr unsigned kBanks = 32;
constexpr unsigned kBankBytes = 4;

void countTransactions(const Access& access, Counts& counts) {
    std::array<uint64_t, kLanes> room;
    size_t count = 0;
    for (uint64_t rest = access.lanes; rest; rest &= rest - 1) room[count++] = access.addresses[std::countr_zero(rest)];
    const std::span starts(room.data(), count);
    if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);

    uint64_t bytes = 0, nextByte = 0, nextLine = 0;
    for (const uint64_t start : starts) {
        const uint64_t end = start + access.bytes, endLine = (end + kLineBytes - 1) / kLineBytes;
        bytes += end - std::max(start, nextByte);
        counts.transactions += endLine - std::max(start / kLineBytes, nextLine);
        nextByte = end;
        nextLine = endLine;
    }
    ++counts.accesses;
    counts.fewestTransactions += (bytes + kLineBytes - 1) / kLineBytes;
}

// As many as the busiest bank has words to serve. Lanes share a word, unless each updates it atomically.
unsigned passesOf(const Access& access, uint64_t lanes, unsigned wordsOfLane) {
    std::array<std::array<uint32_t, kBanks>, kBanks> served;
    std::array<uint8_t, kBanks> depths{};
    for (; lanes; lanes &= lanes - 1) {
        const auto first = uint32_t(access.addresses[std::countr_zero(lanes)] / kBankBytes);
        for (uint32_t word = first; word != first + wordsOfLane; ++word) {
            uint8_t& depth = depths[word % kBanks];
            const std::span earlier(served[word % kBanks].data(), depth);
            if (access.kind == AccessKind::Atomic || std::ranges::find(earlier, word) == earlier.end())
                served[word % kBanks][depth++] = word;
        }
    }
    return std::ranges::max(depths);
}

// Lanes are served as many at a time as could fill the banks once.
void countBankConflicts(const Access& access, Counts& counts) {
    const unsigned wordsOfLane = (access.bytes + kBankBytes - 1) / kBankBytes;
    const unsigned together = kBanks / std::bit_ceil(wordsOfLane);
    for (unsigned first = 0; first < kLanes; first += together) {
        const uint64_t lanes = access.lanes & ((uint64_t{1} << together) - 1) << first;
        if (!lanes) continue;
        const unsigned passes = passesOf(access, lanes, wordsOfLane);
        counts.ldsPasses += passes;
        counts.bankConflicts += passes - 1;
    }
    ++counts.ldsAccesses;
}

}  // namespace

void Profiler::count(const Wave& wave) {
    const uint64_t word = wave.pc / 4;
    if (!lastPage_ || lastPage_->first != word / kPageWords) lastPage_ = &*pages_.try_emplace(word / kPageWords).first;
    current_ = &lastPage_->second[word % kPageWords];
    current_->address = wave.pc;
    ++current_->executions;
    current_->activeLanes += std::popcount(wave.exec());
}

void Profiler::accesses(const Wave&, uint64_t, const Access& access) {
    if (access.lanes) (access.space == MemorySpace::Lds ? countBankConflicts : countTransactions)(access, *current_);
}

std::vector<Counts> Profiler::counts() const {
    std::vector<Counts> ran;
    for (const auto& [number, page] : pages_)
        std::ranges::copy_if(page, std::back_inserter(ran), [](const Counts& each) { return each.executions > 0; });
    return ran;
}

}  // namespace gpuscope::vgpu
