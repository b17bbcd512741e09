// Follows the radeon kernel interface.
#include <radeon_drm.h>

#include <cerrno>

#include "capture/guest/drm/watched_device.h"

namespace gpuscope::capture::drm {
namespace {

// Buffers that packets reach by relocation have no address that a program can see, so they are given one here.
constexpr uint64_t kFirstAddress = 1 << 20;
constexpr uint64_t kAddressLimit = uint64_t{1} << 40;
constexpr uint64_t kAddressAlignment = 1 << 20;  // The most that a surface can need.

std::optional<uint64_t> locate(int fd, uint32_t handle) {
    drm_radeon_gem_mmap map{handle};
    if (nextIoctl(fd, DRM_IOCTL_RADEON_GEM_MMAP, &map)) return std::nullopt;
    return map.addr_ptr;
}

class Radeon : public WatchedDevice {
public:
    using WatchedDevice::WatchedDevice;

private:
    int handleDriverCall(unsigned request, const Call& call) override;
    int changeAddresses(const Call& call);
    int submit(const Call& call);
    int noteIdle(uint32_t handle, int error);
    void giveAddress(uint32_t handle);

    uint64_t nextAddress_ = kFirstAddress;
    // This interface has no fences: a buffer that is idle shows that its last submission completed.
    std::unordered_map<uint32_t, Completed> lastUse_;
};

int Radeon::handleDriverCall(unsigned request, const Call& call) {
    switch (request) {
    case DRM_RADEON_GEM_CREATE: {
        auto& create = call.as<drm_radeon_gem_create>();
        if (copiesMemory()) create.flags &= ~RADEON_GEM_NO_CPU_ACCESS;
        if (const int error = call.forward()) return error;
        lastUse_.erase(create.handle);
        addBuffer(create.handle, create.size, create.initial_domain & RADEON_GEM_DOMAIN_VRAM, false);
        return 0;
    }
    case DRM_RADEON_GEM_USERPTR: {
        const int error = call.forward();
        const auto& user = call.as<drm_radeon_gem_userptr>();
        if (!error) addBuffer(user.handle, user.size, false, false);
        return error;
    }
    case DRM_RADEON_GEM_MMAP: noteMappedByProgram(call.as<drm_radeon_gem_mmap>().handle); return call.forward();
    case DRM_RADEON_GEM_VA: return changeAddresses(call);
    case DRM_RADEON_GEM_WAIT_IDLE: return noteIdle(call.as<drm_radeon_gem_wait_idle>().handle, call.forwardWait());
    case DRM_RADEON_GEM_BUSY: return noteIdle(call.as<drm_radeon_gem_busy>().handle, call.forward());
    case DRM_RADEON_CS: return submit(call);
    default: return call.forward();
    }
}

int Radeon::noteIdle(uint32_t handle, int error) {
    // After it has reset a locked-up GPU, the kernel asks for the call to be made again.
    if (error == EAGAIN || error == EDEADLK) send(Lost{number()});
    if (const auto use = lastUse_.find(handle); !error && use != lastUse_.end()) {
        send(use->second);
        lastUse_.erase(use);
    }
    return error;
}

int Radeon::changeAddresses(const Call& call) {
    const auto& result = call.as<drm_radeon_gem_va>();
    const drm_radeon_gem_va va = result;
    if (const int error = call.forward()) return error;
    if (result.operation != RADEON_VA_RESULT_OK || !buffer(va.handle)) return 0;
    if (va.operation == RADEON_VA_MAP) map(va.offset, {buffer(va.handle)->size(), va.handle});
    if (va.operation == RADEON_VA_UNMAP) unmapAt(va.offset);
    return 0;
}

void Radeon::giveAddress(uint32_t handle) {
    if (isMapped(handle) || !buffer(handle)) return;
    const uint64_t size = buffer(handle)->size();
    // A gap follows each, so that an access past its end does not land in another.
    const uint64_t stride = (size / kAddressAlignment + 2) * kAddressAlignment;
    if (nextAddress_ + stride > kAddressLimit) nextAddress_ = kFirstAddress;
    map(nextAddress_, {size, handle});
    nextAddress_ += stride;
}

int Radeon::submit(const Call& call) {
    const auto& cs = call.as<drm_radeon_cs>();
    if (!cs.chunks) return call.forward();
    std::vector<std::pair<Role, std::span<const uint32_t>>> ibs;
    std::vector<uint32_t> handles;
    uint32_t flags = 0;
    uint32_t ring = RADEON_CS_RING_GFX;
    for (const uint64_t pointer : std::span(userPointer<const uint64_t>(cs.chunks), cs.num_chunks)) {
        const auto& chunk = *userPointer<const drm_radeon_cs_chunk>(pointer);
        const std::span words(userPointer<const uint32_t>(chunk.chunk_data), chunk.chunk_data ? chunk.length_dw : 0);
        if (chunk.chunk_id == RADEON_CHUNK_ID_IB) ibs.emplace_back(Role::Main, words);
        if (chunk.chunk_id == RADEON_CHUNK_ID_CONST_IB) ibs.emplace_back(Role::ConstantEngine, words);
        if (chunk.chunk_id == RADEON_CHUNK_ID_FLAGS && !words.empty()) flags = words[0];
        if (chunk.chunk_id == RADEON_CHUNK_ID_FLAGS && words.size() > 1) ring = words[1];
        for (size_t at = 0; chunk.chunk_id == RADEON_CHUNK_ID_RELOCS && at + 4 <= words.size(); at += 4)
            handles.push_back(words[at]);
    }
    if (ibs.empty() || ring > RADEON_CS_RING_DMA) return call.forward();

    const bool relocates = !(flags & RADEON_CS_USE_VM);
    const Queue queue{number(), 0, Ring(ring), 0};
    if (relocates) {
        for (const uint32_t handle : handles) giveAddress(handle);
    }
    for (const auto& [role, words] : ibs) sendCommandBuffer({0, role}, words, queue.ring);
    const uint64_t submission = sendSubmit(queue, handles, relocates);
    for (const uint32_t handle : handles) lastUse_[handle] = {queue, submission};
    const int error = call.forward();
    send(Submitted{submission, submission, error});
    if (error == EAGAIN || error == EDEADLK) send(Lost{number()});
    return error;
}

}  // namespace

std::unique_ptr<WatchedDevice> watchRadeon(int fd, Device description) {
    const auto ask = [&](uint32_t request, uint32_t* out) {
        drm_radeon_info info{request, 0, reinterpret_cast<uintptr_t>(out)};
        nextIoctl(fd, DRM_IOCTL_RADEON_INFO, &info);
    };
    ask(RADEON_INFO_DEVICE_ID, &description.pciId);
    ask(RADEON_INFO_TILING_CONFIG, &description.tilingConfig);
    ask(RADEON_INFO_SI_TILE_MODE_ARRAY, description.tileModes);
    ask(RADEON_INFO_CIK_MACROTILE_MODE_ARRAY, description.tileModes + 32);
    return std::make_unique<Radeon>(fd, description, locate);
}

}  // namespace gpuscope::capture::drm
