// What the hook knows of one open device, whichever kernel driver is behind it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "capture/guest/drm/watched_buffer.h"

namespace gpuscope::capture::drm {

// One ioctl on its way to the kernel.
class Call {
public:
    Call(int fd, unsigned long command, void* argument, std::unique_lock<std::mutex>& lock)
        : fd_(fd), command_(command), argument_(argument), lock_(lock) {}

    unsigned number() const;
    template <class T>
    T& as() const {
        return *static_cast<T*>(argument_);
    }

    // Returns 0 or errno. The lock is released meanwhile, so anything may have changed after it.
    int forward() const;
    // The same, for a call that waits for the GPU.
    int forwardWait() const;

private:
    int fd_;
    unsigned long command_;
    void* argument_;
    std::unique_lock<std::mutex>& lock_;
};

class WatchedDevice {
public:
    WatchedDevice(int fd, const Device& description, WatchedBuffer::Locate locate);
    virtual ~WatchedDevice() = default;

    // Forwards the call, records what it did, and returns 0 or errno.
    int handle(const Call& call);

protected:
    // `number` is counted from DRM_COMMAND_BASE.
    virtual int handleDriverCall(unsigned number, const Call& call) = 0;

    uint64_t number() const { return description_.device; }

    void addBuffer(uint32_t handle, uint64_t size, bool inVram, bool alwaysResident);
    WatchedBuffer* buffer(uint32_t handle);
    void noteMappedByProgram(uint32_t handle);

    struct Mapping {
        uint64_t size;
        uint32_t handle;  // 0 for a sparse range with no memory.
        uint64_t offset = 0;
        bool sparse = false;
        uint64_t number = 0;
    };
    // It replaces what it overlaps.
    void map(uint64_t address, const Mapping& mapping);
    void unmapRange(uint64_t address, uint64_t size);
    void unmapAt(uint64_t address);
    bool isMapped(uint32_t handle) const { return addressesOf_.contains(handle); }

    // As many of the words as can be read.
    std::vector<uint32_t> readWords(uint64_t address, uint64_t count);
    void sendCommandBuffer(const CommandBuffer& header, std::span<const uint32_t> words, Ring ring);
    // Sends the memory and then the submission itself, whose number it returns.
    uint64_t sendSubmit(const Queue& queue, std::span<const uint32_t> handles, bool usesRelocations);

private:
    using Mappings = std::map<uint64_t, Mapping>;

    void removeBuffer(uint32_t handle);
    void insert(uint64_t address, Mapping mapping);
    Mappings::iterator erase(Mappings::iterator mapping);

    int fd_;
    Device description_;
    WatchedBuffer::Locate locate_;
    bool announced_ = false;
    std::unordered_map<uint32_t, WatchedBuffer> buffers_;
    std::set<uint32_t> alwaysResident_;
    Mappings mappings_;
    std::unordered_map<uint32_t, std::set<uint64_t>> addressesOf_;
};

// `description` has the driver's name, and the rest is asked of the kernel.
std::unique_ptr<WatchedDevice> watchAmdgpu(int fd, Device description);
std::unique_ptr<WatchedDevice> watchRadeon(int fd, Device description);

}  // namespace gpuscope::capture::drm
