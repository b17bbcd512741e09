// A program's GPU addresses, mapped into this process from the chip's memory file.
#pragma once

#include <map>
#include <stdexcept>

#include "decode/gpu_memory.h"
#include "vgpu/commands/device_memory.h"

namespace gpuscope::vgpu {

std::runtime_error pageFault(uint64_t address);

class AddressSpace : public decode::GpuMemory {
public:
    struct Window {
        uint64_t address = 0;
        FileRange file;
        std::byte* bytes = nullptr;
    };

    explicit AddressSpace(int fd) : fd_(fd) {}
    AddressSpace(const AddressSpace&) = delete;
    AddressSpace& operator=(const AddressSpace&) = delete;
    ~AddressSpace() override { update({}); }

    // `ranges` are all that there now are, by address.
    void update(std::span<const MappedRange> ranges);

    const std::map<uint64_t, Window>& windows() const { return windows_; }
    // Null, or empty, where no buffer is.
    const Window* windowAt(uint64_t address) const;
    FileRange translate(uint64_t address) const;
    size_t read(decode::GpuAddress address, std::span<std::byte> out) const override;

private:
    int fd_;
    std::map<uint64_t, Window> windows_;
};

// One thread's way into memory. It remembers the last buffer, since lanes mostly share one.
class MemoryCursor {
public:
    explicit MemoryCursor(const AddressSpace& space) : space_(&space) {}

    // Both throw where no buffer holds all the bytes.
    const AddressSpace::Window& windowOf(uint64_t address, uint32_t size) {
        address &= kAddressMask;
        if (address < last_.address || address + size > last_.address + last_.file.size) moveTo(address, size);
        return last_;
    }
    std::byte* at(uint64_t address, uint32_t size) {
        const AddressSpace::Window& window = windowOf(address, size);
        return window.bytes + ((address & kAddressMask) - window.address);
    }

private:
    void moveTo(uint64_t address, uint32_t size);

    const AddressSpace* space_;
    AddressSpace::Window last_;
};

}  // namespace gpuscope::vgpu
