#include "vgpu/shim/page_table.h"

namespace gpuscope::vgpu {

bool PageTable::map(uint64_t address, const Mapping& mapping) {
    auto after = mappings_.lower_bound(address + mapping.size);
    if (after != mappings_.begin()) {
        const auto& [start, before] = *std::prev(after);
        if (start + before.size > address) return false;
    }
    mappings_.emplace_hint(after, address, mapping);
    ++countByHandle_[mapping.handle];
    return true;
}

bool PageTable::unmap(uint64_t address, uint32_t handle) {
    const auto found = mappings_.find(address);
    if (found == mappings_.end() || found->second.handle != handle) return false;
    mappings_.erase(found);
    --countByHandle_[handle];
    return true;
}

void PageTable::splitAt(uint64_t address) {
    auto after = mappings_.lower_bound(address);
    if (after == mappings_.begin()) return;
    auto& [start, head] = *std::prev(after);
    const uint64_t kept = address - start;
    if (kept >= head.size) return;
    const Mapping tail{head.size - kept, head.handle, head.fileOffset + kept};
    head.size = kept;
    map(address, tail);
}

void PageTable::clear(uint64_t address, uint64_t size) {
    splitAt(address);
    splitAt(address + size);
    for (auto it = mappings_.lower_bound(address); it != mappings_.end() && it->first < address + size;) {
        --countByHandle_[it->second.handle];
        it = mappings_.erase(it);
    }
}

void PageTable::forget(uint32_t handle) {
    // Drivers unmap before they close, so the search is rarely needed.
    if (countByHandle_[handle])
        std::erase_if(mappings_, [&](const auto& entry) { return entry.second.handle == handle; });
    countByHandle_.erase(handle);
}

std::vector<MappedRange> PageTable::ranges() const {
    std::vector<MappedRange> all;
    for (const auto& [address, mapping] : mappings_) {
        if (mapping.handle) all.push_back({address, {mapping.fileOffset, mapping.size}});
    }
    return all;
}

FileRange PageTable::translate(uint64_t address) const {
    address &= kAddressMask;
    const auto after = mappings_.upper_bound(address);
    if (after == mappings_.begin()) return {};
    const auto& [start, mapping] = *std::prev(after);
    const uint64_t offset = address - start;
    if (offset >= mapping.size || !mapping.handle) return {};
    return {mapping.fileOffset + offset, mapping.size - offset};
}

}  // namespace gpuscope::vgpu
