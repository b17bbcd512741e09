#include "vgpu/waves/address_space.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace gpuscope::vgpu {

std::runtime_error pageFault(uint64_t address) {
    return std::runtime_error(fmt::format("page fault: no buffer is at {:#x}", address));
}

void AddressSpace::update(std::span<const MappedRange> ranges) {
    std::erase_if(windows_, [&](const auto& entry) {
        const Window& window = entry.second;
        const auto now = std::ranges::lower_bound(ranges, window.address, {}, &MappedRange::address);
        if (now != ranges.end() && now->address == window.address && now->file == window.file) return false;
        munmap(window.bytes, window.file.size);
        return true;
    });
    for (const auto& [address, file] : ranges) {
        if (windows_.contains(address)) continue;
        void* bytes = mmap(nullptr, file.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, off_t(file.offset));
        if (bytes == MAP_FAILED)
            throw std::runtime_error(fmt::format("the buffer at {:#x} cannot be mapped: {}", address, strerror(errno)));
        windows_[address] = {address, file, static_cast<std::byte*>(bytes)};
    }
}

const AddressSpace::Window* AddressSpace::windowAt(uint64_t address) const {
    address &= kAddressMask;
    const auto after = windows_.upper_bound(address);
    if (after == windows_.begin()) return nullptr;
    const Window& window = std::prev(after)->second;
    return address - window.address < window.file.size ? &window : nullptr;
}

FileRange AddressSpace::translate(uint64_t address) const {
    const Window* window = windowAt(address);
    if (!window) return {};
    const uint64_t offset = (address & kAddressMask) - window->address;
    return {window->file.offset + offset, window->file.size - offset};
}

size_t AddressSpace::read(decode::GpuAddress address, std::span<std::byte> out) const {
    size_t done = 0;
    while (done < out.size()) {
        const uint64_t at = uint64_t(address + done) & kAddressMask;
        const Window* window = windowAt(at);
        if (!window) break;
        const uint64_t offset = at - window->address, size = std::min(out.size() - done, window->file.size - offset);
        std::memcpy(&out[done], window->bytes + offset, size);
        done += size;
    }
    return done;
}

void MemoryCursor::moveTo(uint64_t address, uint32_t size) {
    const AddressSpace::Window* window = space_->windowAt(address);
    if (!window) throw pageFault(address);
    const uint64_t end = window->address + window->file.size;
    if (address + size > end) throw pageFault(end);
    last_ = *window;
}

}  // namespace gpuscope::vgpu
