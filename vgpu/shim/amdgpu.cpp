// The amdgpu kernel interface, version 3.61. What it refuses, and with which errno, follows amdgpu_gem.c,
// amdgpu_ctx.c and amdgpu_cs.c of Linux 6.12.
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <set>

#include "vgpu/commands/command_processor.h"
#include "vgpu/shim/amdgpu_info.h"
#include "vgpu/shim/device_file.h"
#include "vgpu/shim/device_link.h"
#include "vgpu/shim/page_table.h"
#include "vgpu/shim/settings.h"
#include "vgpu/shim/sync_objects.h"

namespace gpuscope::vgpu {
namespace {

constexpr uint32_t kShadowChunk = 0x0a;  // AMDGPU_CHUNK_ID_CP_GFX_SHADOW.

struct Context {
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> lastSequence;  // By block and ring.
    bool guilty = false;
};

struct Job {
    std::vector<drm_amdgpu_cs_chunk_ib> ibs;
    std::optional<uint64_t> userFence;  // Its offset in the device file.
    std::vector<std::pair<uint32_t, uint64_t>> signals;
};

template <class T>
std::span<const T> itemsOf(const drm_amdgpu_cs_chunk& chunk) {
    return {userPointer<const T>(chunk.chunk_data), chunk.length_dw * size_t{4} / sizeof(T)};
}

class Amdgpu : public DeviceFile {
public:
    explicit Amdgpu(const decode::Chip& board) : DeviceFile(board, {"amdgpu", 3, 61}) {}

private:
    int driverIoctl(const Request& request) override;
    bool hasSyncObjects() const override { return true; }
    void forgetBuffer(uint32_t handle) override { pageTable_.forget(handle); }

    int createBuffer(drm_amdgpu_gem_create& create);
    int operateOnBuffer(const drm_amdgpu_gem_op& operation);
    int exchangeMetadata(drm_amdgpu_gem_metadata& metadata);
    int mapAddresses(const drm_amdgpu_gem_va& va);
    int operateOnContext(drm_amdgpu_ctx& context);
    int operateOnList(drm_amdgpu_bo_list& list);
    int checkList(const drm_amdgpu_bo_list_in& list);
    int checkFence(const drm_amdgpu_fence& fence);
    int convertFence(drm_amdgpu_fence_to_handle& conversion);
    int readChunk(const drm_amdgpu_cs_chunk& chunk, Job& job);
    std::optional<std::string> execute(int fd, const Job& job);
    int submit(int fd, drm_amdgpu_cs& cs);

    DeviceLink device_;
    PageTable pageTable_;
    SyncObjects syncObjects_;
    std::map<uint32_t, Context> contexts_;
    std::set<uint32_t> lists_;
    uint32_t lastId_ = 0;
};

int Amdgpu::driverIoctl(const Request& request) {
    if (const auto result = syncObjects_.ioctl(request)) return *result;
    switch (request.number - DRM_COMMAND_BASE) {
    case DRM_AMDGPU_INFO: return answerInfo(chip(), buffers(), request.as<drm_amdgpu_info>());
    case DRM_AMDGPU_GEM_CREATE: return createBuffer(request.as<drm_amdgpu_gem_create>());
    case DRM_AMDGPU_GEM_OP: return operateOnBuffer(request.as<drm_amdgpu_gem_op>());
    case DRM_AMDGPU_GEM_METADATA: return exchangeMetadata(request.as<drm_amdgpu_gem_metadata>());
    case DRM_AMDGPU_GEM_VA: return mapAddresses(request.as<drm_amdgpu_gem_va>());
    case DRM_AMDGPU_GEM_MMAP: {
        auto& map = request.as<drm_amdgpu_gem_mmap>();
        const Buffer* buffer = buffers().find(map.in.handle);
        if (!buffer) return -ENOENT;
        if (buffer->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS) return -EPERM;
        map.out.addr_ptr = buffer->fileOffset;
        return 0;
    }
    case DRM_AMDGPU_GEM_WAIT_IDLE: {
        auto& wait = request.as<drm_amdgpu_gem_wait_idle>();
        if (!buffers().find(wait.in.handle)) return -ENOENT;
        wait = {};
        return 0;
    }
    case DRM_AMDGPU_GEM_USERPTR: return -ENODEV;  // As a kernel built without DRM_AMDGPU_USERPTR.
    case DRM_AMDGPU_CTX: return operateOnContext(request.as<drm_amdgpu_ctx>());
    case DRM_AMDGPU_BO_LIST: return operateOnList(request.as<drm_amdgpu_bo_list>());
    case DRM_AMDGPU_CS: return submit(request.fd, request.as<drm_amdgpu_cs>());
    case DRM_AMDGPU_WAIT_CS: {
        auto& wait = request.as<drm_amdgpu_wait_cs>();
        const int result = checkFence({wait.in.ctx_id, wait.in.ip_type, 0, wait.in.ring, wait.in.handle});
        if (result == 0) wait = {};
        return result;
    }
    case DRM_AMDGPU_WAIT_FENCES: {
        auto& wait = request.as<drm_amdgpu_wait_fences>();
        for (const auto& fence : std::span(userPointer<const drm_amdgpu_fence>(wait.in.fences), wait.in.fence_count)) {
            if (const int error = checkFence(fence)) return error;
        }
        wait.out = {.status = 1, .first_signaled = 0};
        return 0;
    }
    case DRM_AMDGPU_FENCE_TO_HANDLE: return convertFence(request.as<drm_amdgpu_fence_to_handle>());
    case DRM_AMDGPU_VM: return 0;
    case DRM_AMDGPU_SCHED: return -EACCES;
    default: return -EINVAL;
    }
}

int Amdgpu::createBuffer(drm_amdgpu_gem_create& create) {
    constexpr uint64_t kDiscardableOrDcc = 1 << 12 | 1 << 16;  // Newer than libdrm 2.4.114's header.
    constexpr uint64_t kOnChip = AMDGPU_GEM_DOMAIN_GDS | AMDGPU_GEM_DOMAIN_GWS | AMDGPU_GEM_DOMAIN_OA;
    constexpr uint64_t kDomains = AMDGPU_GEM_DOMAIN_CPU | AMDGPU_GEM_DOMAIN_GTT | AMDGPU_GEM_DOMAIN_VRAM | kOnChip;
    constexpr uint64_t kSettable = AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS |
                                   AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED |
                                   AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC |
                                   kDiscardableOrDcc;
    const drm_amdgpu_gem_create_in in = create.in;
    if (in.domain_flags & ~kSettable || in.domains & ~kDomains || !in.bo_size) return -EINVAL;
    if (in.bo_size >= std::max(kGttBytes, in.domains & AMDGPU_GEM_DOMAIN_VRAM ? vramBytes() : 0)) return -ENOMEM;
    const bool onChip = in.domains & kOnChip;
    if (onChip && (!std::has_single_bit(in.domains) || in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID))
        return -EINVAL;
    const uint64_t flags = in.domain_flags | (onChip ? AMDGPU_GEM_CREATE_NO_CPU_ACCESS : 0);
    create = {};
    create.out.handle = buffers().create({0, in.bo_size, in.alignment, in.domains, flags});
    return create.out.handle ? 0 : -ENOMEM;
}

int Amdgpu::operateOnBuffer(const drm_amdgpu_gem_op& operation) {
    Buffer* buffer = buffers().find(operation.handle);
    if (!buffer) return -ENOENT;
    switch (operation.op) {
    case AMDGPU_GEM_OP_GET_GEM_CREATE_INFO:
        *userPointer<drm_amdgpu_gem_create_in>(operation.value) = {buffer->size, buffer->alignment, buffer->domains,
                                                                   buffer->flags};
        return 0;
    case AMDGPU_GEM_OP_SET_PLACEMENT: buffer->domains = operation.value; return 0;
    default: return -EINVAL;
    }
}

int Amdgpu::exchangeMetadata(drm_amdgpu_gem_metadata& metadata) {
    Buffer* buffer = buffers().find(metadata.handle);
    if (!buffer) return -ENOENT;
    buffer->metadata.resize(sizeof metadata.data);
    if (metadata.op == AMDGPU_GEM_METADATA_OP_GET_METADATA) {
        std::memcpy(&metadata.data, buffer->metadata.data(), sizeof metadata.data);
        return 0;
    }
    if (metadata.op != AMDGPU_GEM_METADATA_OP_SET_METADATA) return -EINVAL;
    if (metadata.data.data_size_bytes > sizeof metadata.data.data) return -EINVAL;
    std::memcpy(buffer->metadata.data(), &metadata.data, sizeof metadata.data);
    return 0;
}

int Amdgpu::mapAddresses(const drm_amdgpu_gem_va& va) {
    constexpr uint32_t kNoAllocation = 1 << 9;  // Newer than libdrm 2.4.114's header.
    constexpr uint32_t kOfMemory = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE |
                                   AMDGPU_VM_MTYPE_MASK | kNoAllocation;
    if (const uint32_t flags = va.flags & ~AMDGPU_VM_DELAY_UPDATE; flags & ~kOfMemory && flags != AMDGPU_VM_PAGE_PRT)
        return -EINVAL;
    const uint64_t address = va.va_address & kAddressMask;
    const int64_t upperBits = int64_t(va.va_address) >> 47;
    if (va.va_address < kReservedAddresses || (upperBits != 0 && upperBits != -1)) return -EINVAL;
    if (address > addressLimit(chip()) || va.map_size > addressLimit(chip()) - address) return -EINVAL;
    if (va.operation < AMDGPU_VA_OP_MAP || va.operation > AMDGPU_VA_OP_REPLACE) return -EINVAL;

    const bool hasBuffer = va.operation != AMDGPU_VA_OP_CLEAR && !(va.flags & AMDGPU_VM_PAGE_PRT);
    const Buffer* buffer = hasBuffer ? buffers().find(va.handle) : nullptr;
    if (hasBuffer && !buffer) return -ENOENT;
    const uint32_t handle = buffer ? va.handle : 0;
    if (va.operation == AMDGPU_VA_OP_UNMAP) return pageTable_.unmap(address, handle) ? 0 : -ENOENT;

    if ((address | va.offset_in_bo | va.map_size) % kPageBytes || !va.map_size) return -EINVAL;
    if (buffer && (va.offset_in_bo > buffer->size || va.map_size > buffer->size - va.offset_in_bo)) return -EINVAL;
    if (va.operation != AMDGPU_VA_OP_MAP) pageTable_.clear(address, va.map_size);
    if (va.operation == AMDGPU_VA_OP_CLEAR) return 0;
    return pageTable_.map(address, {va.map_size, handle, buffer ? buffer->fileOffset + va.offset_in_bo : 0}) ? 0
                                                                                                             : -EINVAL;
}

int Amdgpu::operateOnContext(drm_amdgpu_ctx& context) {
    const drm_amdgpu_ctx_in in = context.in;
    context = {};
    if (in.flags && in.op != AMDGPU_CTX_OP_SET_STABLE_PSTATE) return -EINVAL;
    if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
        // These take CAP_SYS_NICE. A number that is no priority counts as normal.
        if (in.priority == AMDGPU_CTX_PRIORITY_HIGH || in.priority == AMDGPU_CTX_PRIORITY_VERY_HIGH) return -EACCES;
        contexts_[context.out.alloc.ctx_id = ++lastId_];
        return 0;
    }
    const auto found = contexts_.find(in.ctx_id);
    if (found == contexts_.end()) return -EINVAL;
    const bool guilty = found->second.guilty;
    switch (in.op) {
    case AMDGPU_CTX_OP_FREE_CTX: contexts_.erase(found); return 0;
    case AMDGPU_CTX_OP_QUERY_STATE:
        context.out.state.reset_status = guilty ? AMDGPU_CTX_GUILTY_RESET : AMDGPU_CTX_NO_RESET;
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE2:
        context.out.state.flags = guilty ? AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY : 0;
        return 0;
    case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
    case AMDGPU_CTX_OP_SET_STABLE_PSTATE: return 0;
    default: return -EINVAL;
    }
}

int Amdgpu::checkList(const drm_amdgpu_bo_list_in& list) {
    if (list.bo_number && list.bo_info_size < sizeof(uint32_t)) return -EINVAL;
    for (uint64_t i = 0; i < list.bo_number; ++i) {
        if (!buffers().find(*userPointer<const uint32_t>(list.bo_info_ptr + i * list.bo_info_size))) return -ENOENT;
    }
    return 0;
}

int Amdgpu::operateOnList(drm_amdgpu_bo_list& list) {
    const drm_amdgpu_bo_list_in in = list.in;
    if (in.operation > AMDGPU_BO_LIST_OP_UPDATE) return -EINVAL;
    list = {};
    if (in.operation == AMDGPU_BO_LIST_OP_DESTROY) {
        lists_.erase(in.list_handle);
        return 0;
    }
    if (const int error = checkList(in)) return error;
    const bool isNew = in.operation == AMDGPU_BO_LIST_OP_CREATE;
    if (!isNew && !lists_.contains(in.list_handle)) return -ENOENT;
    lists_.insert(list.out.list_handle = isNew ? ++lastId_ : in.list_handle);
    return 0;
}

int Amdgpu::checkFence(const drm_amdgpu_fence& fence) {
    const auto context = contexts_.find(fence.ctx_id);
    if (context == contexts_.end() || fence.ring >= 32) return -EINVAL;
    if (!(availableRings(chip(), fence.ip_type) >> fence.ring & 1)) return -EINVAL;
    const bool isLatest = fence.seq_no == ~uint64_t{0};
    return isLatest || fence.seq_no <= context->second.lastSequence[{fence.ip_type, fence.ring}] ? 0 : -EINVAL;
}

int Amdgpu::convertFence(drm_amdgpu_fence_to_handle& conversion) {
    if (const int error = checkFence(conversion.in.fence)) return error;
    int result = -EINVAL;
    switch (conversion.in.what) {
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ: result = int(syncObjects_.create(true)); break;
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ_FD: result = syncObjects_.exportObject(syncObjects_.create(true)); break;
    case AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD: result = SyncObjects::createSyncFile(); break;
    default: break;
    }
    conversion.out.handle = uint32_t(result);
    return std::min(result, 0);
}

int Amdgpu::readChunk(const drm_amdgpu_cs_chunk& chunk, Job& job) {
    switch (chunk.chunk_id) {
    case AMDGPU_CHUNK_ID_IB: {
        const auto ib = itemsOf<drm_amdgpu_cs_chunk_ib>(chunk);
        if (ib.empty() || ib[0].ip_instance || ib[0].ring >= 32) return -EINVAL;
        if (!(availableRings(chip(), ib[0].ip_type) >> ib[0].ring & 1)) return -EINVAL;
        if (std::ranges::count(job.ibs, ib[0].ip_type, &drm_amdgpu_cs_chunk_ib::ip_type) >= mostIbs(ib[0].ip_type))
            return -EINVAL;
        job.ibs.push_back(ib[0]);
        return 0;
    }
    case AMDGPU_CHUNK_ID_FENCE: {
        const auto fence = itemsOf<drm_amdgpu_cs_chunk_fence>(chunk);
        const Buffer* buffer = fence.empty() ? nullptr : buffers().find(fence[0].handle);
        if (!buffer || buffer->size != kPageBytes || fence[0].offset > kPageBytes - 8) return -EINVAL;
        job.userFence = buffer->fileOffset + fence[0].offset;
        return 0;
    }
    case AMDGPU_CHUNK_ID_BO_HANDLES: {
        const auto list = itemsOf<drm_amdgpu_bo_list_in>(chunk);
        return list.empty() ? -EINVAL : checkList(list[0]);
    }
    case AMDGPU_CHUNK_ID_DEPENDENCIES:
    case AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES:
        for (const auto& on : itemsOf<drm_amdgpu_cs_chunk_dep>(chunk)) {
            if (const int error = checkFence({on.ctx_id, on.ip_type, 0, on.ring, on.handle})) return error;
        }
        return 0;
    case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
        for (const auto& in : itemsOf<drm_amdgpu_cs_chunk_sem>(chunk)) {
            if (!syncObjects_.hasReached(in.handle, 0)) return syncObjects_.exists(in.handle) ? -EINVAL : -ENOENT;
        }
        return 0;
    case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT:
        for (const auto& in : itemsOf<drm_amdgpu_cs_chunk_syncobj>(chunk)) {
            if (!syncObjects_.hasReached(in.handle, in.point))
                return syncObjects_.exists(in.handle) ? -EINVAL : -ENOENT;
        }
        return 0;
    case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
        for (const auto& out : itemsOf<drm_amdgpu_cs_chunk_sem>(chunk)) job.signals.emplace_back(out.handle, 0);
        return 0;
    case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL:
        for (const auto& out : itemsOf<drm_amdgpu_cs_chunk_syncobj>(chunk))
            job.signals.emplace_back(out.handle, out.point);
        return 0;
    case kShadowChunk: return 0;  // Registers are saved there only when a submission is pre-empted.
    default: return -EINVAL;
    }
}

std::optional<std::string> Amdgpu::execute(int fd, const Job& job) {
    const bool isDma = job.ibs[0].ip_type == AMDGPU_HW_IP_DMA;
    Submission submission{isDma ? Submission::Engine::Dma : Submission::Engine::Pm4, unexecutableWork()};
    for (const drm_amdgpu_cs_chunk_ib& ib : job.ibs) submission.buffers.push_back({ib.va_start, ib.ib_bytes / 4});
    if (isDma || runsShaders(chip())) {
        submission.ranges = pageTable_.ranges();
        return device_.run(chip(), fd, submission);
    }
    // With no shader to run, a replay is spared the trip to another process for each event.
    const auto translate = [&](uint64_t address) { return pageTable_.translate(address); };
    return CommandProcessor(chip(), fd, translate, Unexecutable::IsSkipped).run(submission.buffers);
}

int Amdgpu::submit(int fd, drm_amdgpu_cs& cs) {
    const auto context = contexts_.find(cs.in.ctx_id);
    if (!cs.in.num_chunks || context == contexts_.end()) return -EINVAL;
    if (context->second.guilty) return -ECANCELED;
    if (cs.in.bo_list_handle && !lists_.contains(cs.in.bo_list_handle)) return -ENOENT;

    Job job;
    for (const uint64_t chunk : std::span(userPointer<const uint64_t>(cs.in.chunks), cs.in.num_chunks)) {
        if (const int error = readChunk(*userPointer<const drm_amdgpu_cs_chunk>(chunk), job)) return error;
    }
    if (job.ibs.empty()) return -EINVAL;
    if (!std::ranges::all_of(job.signals, [&](const auto& out) { return syncObjects_.exists(out.first); }))
        return -EINVAL;

    if (const auto cause = execute(fd, job)) {
        // A real hang surfaces later. Failing now keeps the program from reading results that were never made.
        reportLoss(*cause);
        context->second.guilty = true;
        return -ECANCELED;
    }
    const uint64_t sequence = ++context->second.lastSequence[{job.ibs.back().ip_type, job.ibs.back().ring}];
    for (const auto& [handle, point] : job.signals) syncObjects_.signal(handle, point);
    // Last, because drivers poll it without an ioctl.
    if (job.userFence && pwrite(fd, &sequence, sizeof sequence, off_t(*job.userFence)) < 0) return -errno;
    cs.out.handle = sequence;
    return 0;
}

}  // namespace

std::unique_ptr<DeviceFile> openAmdgpu(const decode::Chip& chip) { return std::make_unique<Amdgpu>(chip); }

}  // namespace gpuscope::vgpu
