// The radeon kernel interface, version 2.50, for R700 to Cayman. Buffers are addressed by relocation, with no virtual
// memory. What it refuses follows Linux's radeon_gem.c, radeon_kms.c and radeon_cs.c.
#include <radeon_drm.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "vgpu/commands/command_processor.h"
#include "vgpu/shim/device_file.h"
#include "vgpu/shim/device_link.h"
#include "vgpu/shim/settings.h"

namespace gpuscope::vgpu {
namespace {

constexpr uint64_t kGartBytes = uint64_t{1} << 30;

class Radeon : public DeviceFile {
public:
    explicit Radeon(const decode::Chip& board) : DeviceFile(board, {"radeon", 2, 50}) {}

private:
    int driverIoctl(const Request& request) override;
    int operateOnBuffer(const Request& request);
    int answerInfo(const drm_radeon_info& info);
    std::optional<uint32_t> fact(uint32_t request, uint32_t input) const;
    uint32_t backendMap() const;
    int submit(int fd, const drm_radeon_cs& cs);

    DeviceLink device_;
};

int Radeon::driverIoctl(const Request& request) {
    switch (request.number - DRM_COMMAND_BASE) {
    case DRM_RADEON_INFO: return answerInfo(request.as<drm_radeon_info>());
    case DRM_RADEON_GEM_INFO: request.as<drm_radeon_gem_info>() = {kGartBytes, vramBytes(), 256 << 20}; return 0;
    case DRM_RADEON_GEM_CREATE: {
        auto& create = request.as<drm_radeon_gem_create>();
        if (!create.size) return -EINVAL;
        // Whatever is in VRAM must be able to move out through the GART.
        if (create.size > kGartBytes) return -ENOMEM;
        create.handle = buffers().create({0, create.size, create.alignment, create.initial_domain, create.flags});
        return create.handle ? 0 : -ENOMEM;
    }
    case DRM_RADEON_GEM_MMAP:
    case DRM_RADEON_GEM_SET_DOMAIN:
    case DRM_RADEON_GEM_WAIT_IDLE:
    case DRM_RADEON_GEM_BUSY:
    case DRM_RADEON_GEM_SET_TILING:
    case DRM_RADEON_GEM_GET_TILING:
    case DRM_RADEON_GEM_OP: return operateOnBuffer(request);
    case DRM_RADEON_GEM_VA: request.as<drm_radeon_gem_va>().operation = RADEON_VA_RESULT_ERROR; return -ENOTTY;
    case DRM_RADEON_CS: return submit(request.fd, request.as<drm_radeon_cs>());
    default: return -EINVAL;
    }
}

// Each of these arguments begins with the handle.
int Radeon::operateOnBuffer(const Request& request) {
    Buffer* buffer = buffers().find(request.as<uint32_t>());
    if (!buffer) return -ENOENT;
    switch (request.number - DRM_COMMAND_BASE) {
    case DRM_RADEON_GEM_MMAP: request.as<drm_radeon_gem_mmap>().addr_ptr = buffer->fileOffset; return 0;
    case DRM_RADEON_GEM_BUSY: request.as<drm_radeon_gem_busy>().domain = uint32_t(buffer->domains); return 0;
    case DRM_RADEON_GEM_SET_TILING: {
        const auto bytes = std::as_bytes(std::span(&request.as<drm_radeon_gem_set_tiling>(), 1));
        buffer->metadata.assign(bytes.begin(), bytes.end());
        return 0;
    }
    case DRM_RADEON_GEM_GET_TILING:
        buffer->metadata.resize(sizeof(drm_radeon_gem_get_tiling));
        std::memcpy(request.argument, buffer->metadata.data(), buffer->metadata.size());
        return 0;
    case DRM_RADEON_GEM_OP: {
        auto& operation = request.as<drm_radeon_gem_op>();
        if (operation.op > RADEON_GEM_OP_SET_INITIAL_DOMAIN) return -EINVAL;
        if (operation.op == RADEON_GEM_OP_SET_INITIAL_DOMAIN) buffer->domains = operation.value;
        operation.value = buffer->domains;
        return 0;
    }
    default: return 0;
    }
}

bool hasRing(uint32_t ring) {
    return ring == RADEON_CS_RING_GFX || ring == RADEON_CS_RING_COMPUTE || ring == RADEON_CS_RING_DMA;
}

// Which render backend serves each tile pipe.
uint32_t Radeon::backendMap() const {
    const uint32_t bits = chip().generation >= decode::Generation::Evergreen ? 4 : 2;
    const uint32_t pipes = chip().addressing.pipes;
    uint32_t map = 0;
    for (uint32_t pipe = 0; pipe < pipes; ++pipe) map |= pipe * chip().cores.renderBackends / pipes << pipe * bits;
    return map;
}

std::optional<uint32_t> Radeon::fact(uint32_t request, uint32_t input) const {
    const decode::Cores& cores = chip().cores;
    switch (request) {
    case RADEON_INFO_DEVICE_ID: return chip().board.pciId;
    case RADEON_INFO_ACCEL_WORKING:
    case RADEON_INFO_ACCEL_WORKING2: return 1;
    case RADEON_INFO_WANT_HYPERZ:
    case RADEON_INFO_WANT_CMASK: return input;
    case RADEON_INFO_TILING_CONFIG: return chip().addressing.tilingConfig;
    case RADEON_INFO_CLOCK_CRYSTAL_FREQ: return chip().board.counterKhz;
    case RADEON_INFO_NUM_BACKENDS: return cores.renderBackends;
    case RADEON_INFO_NUM_TILE_PIPES: return chip().addressing.pipes;
    case RADEON_INFO_BACKEND_MAP: return backendMap();
    case RADEON_INFO_MAX_PIPES: return 4;  // Quad pipes in a SIMD: 4 makes a wavefront of 64.
    case RADEON_INFO_MAX_SE: return cores.shaderEngines;
    case RADEON_INFO_ACTIVE_CU_COUNT: return cores.computeUnits;
    case RADEON_INFO_MAX_SCLK: return chip().board.engineKhz;
    case RADEON_INFO_RING_WORKING: return hasRing(input);
    case RADEON_INFO_GPU_RESET_COUNTER: return 0;
    default: return std::nullopt;
    }
}

int Radeon::answerInfo(const drm_radeon_info& info) {
    if (!info.value) return -EFAULT;
    const auto reply = [&](auto value) {
        std::memcpy(userPointer<void>(info.value), &value, sizeof value);
        return 0;
    };
    switch (info.request) {
    case RADEON_INFO_TIMESTAMP: return reply(counterTicks(chip()));
    case RADEON_INFO_NUM_BYTES_MOVED: return reply(uint64_t{0});
    case RADEON_INFO_VRAM_USAGE: return reply(buffers().bytesIn(RADEON_GEM_DOMAIN_VRAM));
    case RADEON_INFO_GTT_USAGE: return reply(buffers().bytesIn(RADEON_GEM_DOMAIN_GTT));
    default: {
        const auto value = fact(info.request, *userPointer<const uint32_t>(info.value));
        return value ? reply(*value) : -EINVAL;
    }
    }
}

// Gives each buffer an address for this submission, with a gap after it.
Submission dmaSubmission(std::span<const uint32_t> words, std::span<const FileRange> relocations) {
    constexpr uint64_t kAlignment = 1 << 20;
    Submission submission{Submission::Engine::Dma, unexecutableWork(), {}, {}, {words.begin(), words.end()}};
    std::map<uint64_t, uint64_t> addresses;
    uint64_t next = kAlignment;
    for (const FileRange& buffer : relocations) {
        const auto [entry, isNew] = addresses.try_emplace(buffer.offset, next);
        submission.relocations.push_back(entry->second);
        if (!isNew) continue;
        submission.ranges.push_back({next, buffer});
        next += (buffer.size / kAlignment + 2) * kAlignment;
    }
    return submission;
}

int Radeon::submit(int fd, const drm_radeon_cs& cs) {
    std::span<const uint32_t> ib;
    std::vector<FileRange> relocations;
    uint32_t ring = RADEON_CS_RING_GFX;
    for (const uint64_t pointer : std::span(userPointer<const uint64_t>(cs.chunks), cs.num_chunks)) {
        const auto& chunk = *userPointer<const drm_radeon_cs_chunk>(pointer);
        const std::span words(userPointer<const uint32_t>(chunk.chunk_data), chunk.length_dw);
        if (chunk.chunk_id == RADEON_CHUNK_ID_RELOCS) {
            for (const auto& relocation :
                 std::span(userPointer<const drm_radeon_cs_reloc>(chunk.chunk_data), words.size() / 4)) {
                const Buffer* buffer = buffers().find(relocation.handle);
                if (!buffer) return -ENOENT;
                if ((relocation.read_domains | relocation.write_domain) & RADEON_GEM_DOMAIN_CPU) return -EINVAL;
                relocations.push_back({buffer->fileOffset, buffer->size});
            }
        } else if (words.empty()) {
            return -EINVAL;
        } else if (chunk.chunk_id == RADEON_CHUNK_ID_IB) {
            ib = words;
        } else if (chunk.chunk_id == RADEON_CHUNK_ID_FLAGS) {
            if (words[0] & RADEON_CS_USE_VM) return -EINVAL;
            if (words.size() > 1) ring = words[1];
        }
    }
    if (!hasRing(ring)) return -EINVAL;

    const auto cause = ring == RADEON_CS_RING_DMA
                           ? device_.run(chip(), fd, dmaSubmission(ib, relocations))
                           : CommandProcessor(chip(), fd, std::move(relocations), unexecutableWork()).run(ib);
    if (!cause) return 0;
    reportLoss(*cause);
    // Mesa carries on after radeon refuses a submission, and the program would read results that were never made.
    _exit(1);
}

}  // namespace

std::unique_ptr<DeviceFile> openRadeon(const decode::Chip& chip) { return std::make_unique<Radeon>(chip); }

}  // namespace gpuscope::vgpu
