#include "vgpu/shim/amdgpu_info.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <optional>

#include "vgpu/commands/command_processor.h"
#include "vgpu/shim/device_file.h"

namespace gpuscope::vgpu {
namespace {

using decode::Chip;
using enum decode::Generation;

// These and the next two structures are Linux 6.12's, and newer than libdrm 2.4.114's header.
constexpr uint32_t kBlocks = 10;
constexpr uint32_t kInfoMaxIbs = 0x22;
constexpr uint32_t kInfoFault = 0x23;
constexpr uint64_t kConformantTruncation = 0x8;

struct DeviceInfo {
    std::array<std::byte, offsetof(drm_amdgpu_info_device, tcc_disabled_mask) + 8> start;
    uint64_t leastEngineKhz, leastMemoryKhz;
    uint32_t vectorCacheKib, scalarCachesPerProcessor, scalarCacheKib, instructionCacheKib, level1Kib, level2Kib;
    uint64_t lastLevelBytes;
    uint32_t upperBackendMask, shadowBytes, shadowAlignment, saveAreaBytes, saveAreaAlignment;
};

struct BlockInfo {
    uint32_t major, minor;
    uint64_t capabilities;
    uint32_t startAlignment, sizeAlignment, rings, discoveredVersion;
};
static_assert(offsetof(BlockInfo, rings) == offsetof(drm_amdgpu_info_hw_ip, available_rings));

template <class T>
int reply(const drm_amdgpu_info& info, const T& value) {
    std::memcpy(userPointer<void>(info.return_pointer), &value, std::min<size_t>(sizeof value, info.return_size));
    return 0;
}

DeviceInfo describeDevice(const Chip& chip) {
    const decode::Board& board = chip.board;
    const decode::Cores& cores = chip.cores;
    drm_amdgpu_info_device device{};
    device.device_id = board.pciId;
    device.chip_rev = board.chipRevision;
    device.external_rev = board.externalRevision;
    device.pci_rev = board.pciRevision;
    device.family = board.family;
    device.num_shader_engines = cores.shaderEngines;
    device.num_shader_arrays_per_engine = cores.arraysPerEngine;
    device.gpu_counter_freq = board.counterKhz;
    device.max_engine_clock = board.engineKhz;
    device.max_memory_clock = board.memoryKhz;
    device.cu_active_number = cores.computeUnits;
    for (uint32_t engine = 0; engine < cores.shaderEngines; ++engine) {
        if (board.disabledEngines >> engine & 1) continue;
        // The bitmap has four rows, so engines 4 and 5 go beside engines 0 and 1.
        for (uint32_t array = 0; array < cores.arraysPerEngine; ++array) {
            device.cu_bitmap[engine % 4][engine / 4 * 2 + array] = (1U << cores.unitsPerArray) - 1;
        }
    }
    device.enabled_rb_pipes_mask = board.backendMask;
    device.num_rb_pipes = cores.renderBackends;
    device.num_hw_gfx_contexts = 8;
    device.virtual_address_offset = kReservedAddresses;
    device.virtual_address_max = std::min(addressLimit(chip), uint64_t{1} << 47);
    if (chip.generation >= Gfx9) {
        device.high_va_offset = ~uint64_t{0} << 47;
        device.high_va_max = device.high_va_offset | addressLimit(chip);
    }
    device.virtual_address_alignment = device.gart_page_size = kPageBytes;
    device.pte_fragment_size = 2 << 20;
    device.ce_ram_size = chip.generation >= Gfx11 ? 0 : chip.generation >= Gfx10 ? 65536 : 32768;
    device.vram_type = board.vramType;
    device.vram_bit_width = board.vramBits;
    device.gc_double_offchip_lds_buf = chip.generation >= Gfx7 && chip.generation < Gfx11;
    device.wave_front_size = chip.generation >= Gfx10 ? 32 : 64;
    device.num_shader_visible_vgprs = cores.vgprsPerSimd * 64 / device.wave_front_size;
    device.num_cu_per_sh = cores.unitsPerArray;
    device.num_tcc_blocks = board.cacheBlocks;
    device.gs_vgt_table_depth = chip.generation >= Gfx9 ? 32 : 0;
    device.gs_prim_buffer_depth = chip.generation >= Gfx9 ? 1792 : 0;
    device.max_gs_waves_per_vgt = 32;
    device.pa_sc_tile_steering_override = board.tileSteering;
    device.ids_flags = chip.generation >= Gfx11 ? kConformantTruncation : 0;

    // The kernel reports caches from Gfx11 on, and drivers know the older ones. These are Navi 31's.
    DeviceInfo whole =
        chip.generation >= Gfx11 ? DeviceInfo{{}, 500000, 96000, 32, 1, 16, 32, 256, 6144, 96 << 20} : DeviceInfo{};
    std::memcpy(whole.start.data(), &device, whole.start.size());
    return whole;
}

BlockInfo describeBlock(const Chip& chip, uint32_t block) {
    struct Versions {
        uint32_t major, minor, revision, dmaMajor, dmaMinor;
    };
    constexpr Versions kFromGfx6[] = {{6, 0, 0, 1, 0},   {7, 3, 0, 2, 0},  {8, 0, 0, 3, 1}, {9, 0, 1, 4, 0},
                                      {10, 1, 10, 5, 0}, {10, 3, 0, 5, 2}, {11, 0, 0, 6, 0}};
    const Versions& versions = kFromGfx6[size_t(chip.generation) - size_t(Gfx6)];
    const uint32_t rings = availableRings(chip, block);
    if (!rings) return {};
    const bool isDma = block == AMDGPU_HW_IP_DMA;
    BlockInfo info = isDma ? BlockInfo{versions.dmaMajor, versions.dmaMinor, 0, 256, 4, rings}
                           : BlockInfo{versions.major, versions.minor, 0, 32, 32, rings};
    if (chip.generation >= Gfx9)
        info.discoveredVersion = info.major << 16 | info.minor << 8 | (isDma ? 0 : versions.revision);
    return info;
}

drm_amdgpu_info_firmware describeFirmware(const decode::Board& board, uint32_t type) {
    switch (type) {
    case AMDGPU_INFO_FW_GFX_ME: return {board.meFirmware, board.firmwareFeature};
    case AMDGPU_INFO_FW_GFX_PFP: return {board.pfpFirmware, board.firmwareFeature};
    case AMDGPU_INFO_FW_GFX_MEC: return {board.mecFirmware, board.mecFirmware ? board.firmwareFeature : 0};
    default: return {};
    }
}

// The registers that the kernel lets a program read, by index.
std::optional<uint32_t> readRegister(const Chip& chip, uint32_t index) {
    constexpr uint32_t kMcArbRamcfg = 0x9d8, kGrbmStatus = 0x2004, kBackendDisable = 0x263d, kGbAddrConfig = 0x263e;
    constexpr uint32_t kTileMode0 = 0x2644, kMacrotileMode0 = 0x2664, kRasterConfig = 0xa0d4, kRasterConfig1 = 0xa0d5;
    const decode::Addressing& addressing = chip.addressing;
    if (index == kGbAddrConfig) return addressing.gbAddrConfig;
    if (index == kGrbmStatus) return 0;  // Idle.
    if (chip.generation >= Gfx9) return std::nullopt;
    if (index - kTileMode0 < addressing.tileModes.size()) return addressing.tileModes[index - kTileMode0];
    if (index - kMacrotileMode0 < addressing.macrotileModes.size()) {
        return addressing.macrotileModes[index - kMacrotileMode0];
    }
    switch (index) {
    case kMcArbRamcfg: return addressing.mcArbRamcfg;
    case kBackendDisable: return 0;
    case kRasterConfig: return chip.board.rasterConfig;
    case kRasterConfig1: return chip.board.rasterConfig1;
    default: return std::nullopt;
    }
}

int readRegisters(const Chip& chip, const drm_amdgpu_info& info) {
    std::array<uint32_t, 128> values{};
    if (info.read_mmr_reg.count > values.size()) return -EINVAL;
    for (uint32_t i = 0; i < info.read_mmr_reg.count; ++i) {
        const auto value = readRegister(chip, info.read_mmr_reg.dword_offset + i);
        if (!value) return -EFAULT;
        values[i] = *value;
    }
    drm_amdgpu_info bounded = info;
    bounded.return_size = std::min(info.return_size, info.read_mmr_reg.count * 4);
    return reply(bounded, values);
}

drm_amdgpu_heap_info heap(uint64_t size, uint64_t used) { return {size, size, std::min(used, size), size / 4 * 3}; }

}  // namespace

uint64_t addressLimit(const Chip& chip) {
    return (uint64_t{1} << (chip.generation >= Gfx9 ? 48 : chip.generation == Gfx6 ? 36 : 37)) - kReservedAddresses;
}

uint32_t availableRings(const Chip& chip, uint32_t block) {
    switch (block) {
    case AMDGPU_HW_IP_GFX: return 0x1;
    case AMDGPU_HW_IP_COMPUTE: return chip.generation == Gfx6 ? 0x3 : 0xf;
    case AMDGPU_HW_IP_DMA: return 0x3;
    default: return 0;
    }
}

uint32_t mostIbs(uint32_t block) { return block == AMDGPU_HW_IP_GFX ? 192 : block == AMDGPU_HW_IP_COMPUTE ? 125 : 49; }

int answerInfo(const Chip& chip, const Buffers& buffers, const drm_amdgpu_info& info) {
    if (!info.return_size || !info.return_pointer) return -EINVAL;
    const uint64_t vram = uint64_t{chip.board.vramMib} << 20;
    // Of the boards that were dumped, only the newest had its whole memory in the PCI aperture.
    const uint64_t visible = chip.generation >= Gfx11 ? vram : 256 << 20;
    switch (info.query) {
    case AMDGPU_INFO_ACCEL_WORKING: return reply(info, uint32_t{1});
    case AMDGPU_INFO_DEV_INFO: return reply(info, describeDevice(chip));
    case AMDGPU_INFO_HW_IP_INFO:
        if (info.query_hw_ip.type >= kBlocks || info.query_hw_ip.ip_instance) return -EINVAL;
        return reply(info, describeBlock(chip, info.query_hw_ip.type));
    case AMDGPU_INFO_HW_IP_COUNT: return reply(info, uint32_t{availableRings(chip, info.query_hw_ip.type) != 0});
    case AMDGPU_INFO_FW_VERSION: return reply(info, describeFirmware(chip.board, info.query_fw.fw_type));
    case AMDGPU_INFO_READ_MMR_REG: return readRegisters(chip, info);
    case AMDGPU_INFO_TIMESTAMP: return reply(info, counterTicks(chip));
    case AMDGPU_INFO_VRAM_GTT: return reply(info, drm_amdgpu_info_vram_gtt{vram, visible, kGttBytes});
    case AMDGPU_INFO_MEMORY:
        return reply(info, drm_amdgpu_memory_info{heap(vram, buffers.bytesIn(AMDGPU_GEM_DOMAIN_VRAM)), heap(visible, 0),
                                                  heap(kGttBytes, buffers.bytesIn(AMDGPU_GEM_DOMAIN_GTT))});
    case AMDGPU_INFO_VRAM_USAGE: return reply(info, buffers.bytesIn(AMDGPU_GEM_DOMAIN_VRAM));
    case AMDGPU_INFO_GTT_USAGE: return reply(info, buffers.bytesIn(AMDGPU_GEM_DOMAIN_GTT));
    case AMDGPU_INFO_GDS_CONFIG: return reply(info, drm_amdgpu_info_gds{0, 65536, 65536, 0, 64, 0, 16});
    case kInfoMaxIbs: {
        std::array<uint32_t, kBlocks> most{};
        for (uint32_t block = 0; block < kBlocks; ++block) most[block] = mostIbs(block);
        return reply(info, most);
    }
    case kInfoFault: return reply(info, std::array<uint64_t, 2>{});  // A fault is reported as the loss's cause.
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_NUM_BYTES_MOVED:
    case AMDGPU_INFO_NUM_EVICTIONS:
    case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS:
    case AMDGPU_INFO_VRAM_LOST_COUNTER: return reply(info, uint64_t{0});
    default: return -EINVAL;
    }
}

}  // namespace gpuscope::vgpu
