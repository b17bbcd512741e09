#include "replay/worker/address_space.h"

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>

namespace gpuscope::replay {
namespace {

// Address space only: pages are taken as they are touched. Twice what a window's pointers span, for what follows them.
constexpr uint64_t kWindowBytes = uint64_t{8} << 30;

}  // namespace

AddressSpace::~AddressSpace() {
    for (const auto& [top, window] : windows_) munmap(window, kWindowBytes);
}

void AddressSpace::add(uint64_t address, const Range& range) {
    ranges_.insert({address, range});
    svmCount_ += range.isSvm;
}

void AddressSpace::setSize(uint64_t address, uint64_t size) {
    if (const auto [first, end] = ranges_.equal_range(address); first != end) std::prev(end)->second.size = size;
}

void AddressSpace::remove(uint64_t address) {
    if (const auto range = ranges_.lower_bound(address); range != ranges_.end() && range->first == address) {
        svmCount_ -= range->second.isSvm;
        ranges_.erase(range);
    }
}

AddressSpace::Ranges::const_iterator AddressSpace::find(uint64_t address) const {
    // Ranges overlap only when one buffer is mapped several times, so a short look back is enough.
    constexpr int kLookBack = 8;
    if (const auto exact = ranges_.lower_bound(address); exact != ranges_.end() && exact->first == address)
        return exact;
    auto range = ranges_.upper_bound(address);
    for (int i = 0; i < kLookBack && range != ranges_.begin(); ++i)
        if (--range; address - range->first < range->second.size) return range;
    return ranges_.end();
}

std::byte* AddressSpace::ownMemory(uint64_t pointer, uint64_t offset, uint64_t size) {
    const uint64_t start = uint32_t(pointer);
    if (offset > kWindowBytes || size > kWindowBytes || start + offset + size > kWindowBytes)
        throw std::runtime_error("it uses more than 4 GiB of the program's memory");
    auto window = windows_.find(pointer >> 32);
    if (window == windows_.end()) {
        void* space =
            mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (space == MAP_FAILED) throw std::runtime_error("cannot reserve address space for the program's memory");
        window = windows_.emplace(pointer >> 32, static_cast<std::byte*>(space)).first;
    }
    return window->second + start + offset;
}

std::byte* AddressSpace::locate(uint64_t address, api::Region& region) {
    const auto found = find(address);
    if (found == ranges_.end() || !found->second.actual) return ownMemory(address, 0, region.spanBytes());
    const auto& [start, range] = *found;
    if (region.spanBytes() > range.size - (address - start))
        throw std::runtime_error("it reaches past the end of a mapping");
    if (range.rowPitch && address == start) {
        region.rowPitch = range.rowPitch;
        region.slicePitch = range.slicePitch;
    }
    return range.actual + (address - start);
}

std::byte* AddressSpace::translate(uint64_t address, uint64_t size) {
    api::Region region{size};
    return locate(address, region);
}

uint64_t AddressSpace::svmAllocationOf(uint64_t address) const {
    const auto found = find(address);
    return found != ranges_.end() && found->second.isSvm ? found->first : 0;
}

void AddressSpace::write(uint64_t address, const api::Region& region, api::Bytes packed) {
    std::vector<std::byte> relocated;
    if (hasSvm()) {
        relocated.assign(packed.begin(), packed.end());
        relocate(relocated);
        packed = relocated;
    }
    api::Region actual = region;
    std::byte* const base = locate(address, actual);
    actual.forEachRow([&](size_t to, size_t from) { std::memcpy(base + to, &packed[from], region.rowBytes); });
}

std::vector<std::byte> AddressSpace::read(uint64_t address, const api::Region& region) {
    api::Region actual = region;
    const std::byte* const base = locate(address, actual);
    std::vector<std::byte> packed(region.packedBytes());
    actual.forEachRow([&](size_t from, size_t to) { std::memcpy(&packed[to], base + from, region.rowBytes); });
    return packed;
}

void AddressSpace::relocate(std::span<std::byte> data) const {
    if (!hasSvm()) return;
    for (size_t at = 0; at + 8 <= data.size(); at += 8) {
        uint64_t word = 0;
        std::memcpy(&word, &data[at], 8);
        const auto found = word < ranges_.begin()->first || word >> 48 ? ranges_.end() : find(word);
        if (found == ranges_.end() || !found->second.isSvm) continue;
        word = api::toSlot(found->second.actual) + (word - found->first);
        std::memcpy(&data[at], &word, 8);
    }
}

}  // namespace gpuscope::replay
