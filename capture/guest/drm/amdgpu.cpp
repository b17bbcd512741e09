// Follows the amdgpu kernel interface.
#include <amdgpu_drm.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "capture/guest/drm/watched_device.h"

namespace gpuscope::capture::drm {
namespace {

constexpr unsigned kUserQueue = 0x16;  // DRM_AMDGPU_USERQ, from Linux 6.16.

std::optional<uint64_t> locate(int fd, uint32_t handle) {
    drm_amdgpu_gem_mmap map{.in = {handle}};
    if (nextIoctl(fd, DRM_IOCTL_AMDGPU_GEM_MMAP, &map)) return std::nullopt;
    return map.out.addr_ptr;
}

std::vector<uint32_t> handlesOf(const drm_amdgpu_bo_list_in& list) {
    std::vector<uint32_t> handles;
    if (!list.bo_info_ptr || list.bo_info_size < sizeof(uint32_t)) return handles;
    for (uint64_t i = 0; i < list.bo_number; ++i) {
        handles.push_back(*userPointer<const uint32_t>(list.bo_info_ptr + i * list.bo_info_size));
    }
    return handles;
}

template <class T>
const T* chunkAs(const drm_amdgpu_cs_chunk& chunk, uint32_t id) {
    return chunk.chunk_id == id && chunk.length_dw >= sizeof(T) / 4 ? userPointer<const T>(chunk.chunk_data) : nullptr;
}

class Amdgpu : public WatchedDevice {
public:
    using WatchedDevice::WatchedDevice;

private:
    int handleDriverCall(unsigned request, const Call& call) override;
    int create(const Call& call);
    int changeAddresses(const Call& call);
    int changeList(const Call& call);
    int submit(const Call& call);
    int wait(const Call& call);
    void readUserFence(const Queue& queue, const drm_amdgpu_cs_chunk_fence& fence);

    std::unordered_map<uint32_t, std::vector<uint32_t>> lists_;
    bool hasUserQueue_ = false;
};

int Amdgpu::handleDriverCall(unsigned request, const Call& call) {
    switch (request) {
    case DRM_AMDGPU_GEM_CREATE: return create(call);
    case DRM_AMDGPU_GEM_USERPTR: {
        const int error = call.forward();
        const auto& user = call.as<drm_amdgpu_gem_userptr>();
        if (!error) addBuffer(user.handle, user.size, false, false);
        return error;
    }
    case DRM_AMDGPU_GEM_MMAP: noteMappedByProgram(call.as<drm_amdgpu_gem_mmap>().in.handle); return call.forward();
    case DRM_AMDGPU_GEM_VA: return changeAddresses(call);
    case DRM_AMDGPU_BO_LIST: return changeList(call);
    case DRM_AMDGPU_CS: return submit(call);
    case DRM_AMDGPU_WAIT_CS: return wait(call);
    case DRM_AMDGPU_GEM_WAIT_IDLE:
    case DRM_AMDGPU_WAIT_FENCES: return call.forwardWait();
    case kUserQueue: {
        // The program then submits by writing to memory, with no ioctl.
        const int error = call.forward();
        if (!error && !std::exchange(hasUserQueue_, true))
            std::fputs("gpuscope: submissions to user queues are not recorded; unset AMD_USERQ\n", stderr);
        return error;
    }
    case DRM_AMDGPU_CTX: {
        auto& context = call.as<drm_amdgpu_ctx>();
        const bool isQuery = context.in.op == AMDGPU_CTX_OP_QUERY_STATE2;
        const int error = call.forward();
        if (!error && isQuery && context.out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_RESET) send(Lost{number()});
        return error;
    }
    default: return call.forward();
    }
}

int Amdgpu::create(const Call& call) {
    auto& create = call.as<drm_amdgpu_gem_create>();
    if (copiesMemory()) create.in.domain_flags &= ~uint64_t{AMDGPU_GEM_CREATE_NO_CPU_ACCESS};
    const drm_amdgpu_gem_create_in in = create.in;
    const int error = call.forward();
    if (error) return error;
    addBuffer(create.out.handle, in.bo_size, in.domains & AMDGPU_GEM_DOMAIN_VRAM,
              in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID);
    return 0;
}

int Amdgpu::changeAddresses(const Call& call) {
    const drm_amdgpu_gem_va va = call.as<drm_amdgpu_gem_va>();
    if (const int error = call.forward()) return error;
    switch (va.operation) {
    case AMDGPU_VA_OP_UNMAP: unmapAt(va.va_address); break;
    case AMDGPU_VA_OP_CLEAR: unmapRange(va.va_address, va.map_size); break;
    default: {
        // Drivers reserve a sparse resource's addresses as PRT, and give its pages memory with REPLACE.
        const bool isEmpty = va.flags & AMDGPU_VM_PAGE_PRT;
        map(va.va_address,
            {va.map_size, isEmpty ? 0 : va.handle, va.offset_in_bo, isEmpty || va.operation == AMDGPU_VA_OP_REPLACE});
    }
    }
    return 0;
}

int Amdgpu::changeList(const Call& call) {
    auto& list = call.as<drm_amdgpu_bo_list>();
    const drm_amdgpu_bo_list_in in = list.in;
    if (in.operation == AMDGPU_BO_LIST_OP_DESTROY) lists_.erase(in.list_handle);
    const int error = call.forward();
    if (!error && in.operation != AMDGPU_BO_LIST_OP_DESTROY) lists_[list.out.list_handle] = handlesOf(in);
    return error;
}

// Drivers learn of most completions from this word, with no ioctl.
void Amdgpu::readUserFence(const Queue& queue, const drm_amdgpu_cs_chunk_fence& fence) {
    Completed completed{queue};
    const Bytes page = buffer(fence.handle) ? buffer(fence.handle)->contents() : Bytes{};
    if (fence.offset + sizeof completed.sequence > page.size()) return;
    std::memcpy(&completed.sequence, &page[fence.offset], sizeof completed.sequence);
    send(completed);
}

int Amdgpu::submit(const Call& call) {
    auto& cs = call.as<drm_amdgpu_cs>();
    if (!cs.in.chunks) return call.forward();
    std::vector<drm_amdgpu_cs_chunk_ib> ibs;
    const drm_amdgpu_cs_chunk_fence* fence = nullptr;
    std::vector<uint32_t> handles;
    if (const auto list = lists_.find(cs.in.bo_list_handle); list != lists_.end()) handles = list->second;
    for (const uint64_t pointer : std::span(userPointer<const uint64_t>(cs.in.chunks), cs.in.num_chunks)) {
        const auto& chunk = *userPointer<const drm_amdgpu_cs_chunk>(pointer);
        if (const auto* ib = chunkAs<drm_amdgpu_cs_chunk_ib>(chunk, AMDGPU_CHUNK_ID_IB)) ibs.push_back(*ib);
        if (const auto* list = chunkAs<drm_amdgpu_bo_list_in>(chunk, AMDGPU_CHUNK_ID_BO_HANDLES))
            handles = handlesOf(*list);
        if (!fence) fence = chunkAs<drm_amdgpu_cs_chunk_fence>(chunk, AMDGPU_CHUNK_ID_FENCE);
    }
    // The video engines have packets of their own.
    if (ibs.empty() || ibs.back().ip_type > AMDGPU_HW_IP_DMA) return call.forward();

    const Queue queue{number(), cs.in.ctx_id, Ring(ibs.back().ip_type), ibs.back().ring};
    if (fence) readUserFence(queue, *fence);
    for (const drm_amdgpu_cs_chunk_ib& ib : ibs) {
        const Role role = ib.flags & AMDGPU_IB_FLAG_CE         ? Role::ConstantEngine
                          : ib.flags & AMDGPU_IB_FLAG_PREAMBLE ? Role::Preamble
                                                               : Role::Main;
        sendCommandBuffer({ib.va_start, role}, readWords(ib.va_start, ib.ib_bytes / 4 & 0xfffff), queue.ring);
    }
    const uint64_t submission = sendSubmit(queue, handles, false);
    const int error = call.forward();
    send(Submitted{submission, error ? 0 : cs.out.handle, error});
    if (fence) readUserFence(queue, *fence);
    if (error == ECANCELED || error == ENODEV) send(Lost{number()});
    return error;
}

int Amdgpu::wait(const Call& call) {
    auto& wait = call.as<drm_amdgpu_wait_cs>();
    const drm_amdgpu_wait_cs_in in = wait.in;
    const int error = call.forwardWait();
    // A reset signals the fence with an error.
    if (error == ETIME || error == ECANCELED) send(Lost{number()});
    if (!error && !wait.out.status) send(Completed{{number(), in.ctx_id, Ring(in.ip_type), in.ring}, in.handle});
    return error;
}

}  // namespace

std::unique_ptr<WatchedDevice> watchAmdgpu(int fd, Device description) {
    const auto ask = [&](drm_amdgpu_info info, void* out, uint32_t size) {
        info.return_pointer = reinterpret_cast<uintptr_t>(out);
        info.return_size = size;
        nextIoctl(fd, DRM_IOCTL_AMDGPU_INFO, &info);
    };
    const auto readRegisters = [&](uint32_t first, uint32_t* out, uint32_t count) {
        ask({.query = AMDGPU_INFO_READ_MMR_REG, .read_mmr_reg = {first, count, ~0U, 0}}, out, count * 4);
    };
    drm_amdgpu_info_device device{};
    ask({.query = AMDGPU_INFO_DEV_INFO}, &device, sizeof device);
    description.pciId = device.device_id;
    description.family = device.family;
    description.externalRevision = device.external_rev;
    readRegisters(0x263e, &description.gbAddrConfig, 1);
    if (device.family < AMDGPU_FAMILY_AI) {
        readRegisters(0x9d8, &description.mcArbRamcfg, 1);
        readRegisters(0x2644, description.tileModes, device.family == AMDGPU_FAMILY_SI ? 32 : 48);
    }
    return std::make_unique<Amdgpu>(fd, description, locate);
}

}  // namespace gpuscope::capture::drm
