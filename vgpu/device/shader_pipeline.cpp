#include "vgpu/device/shader_pipeline.h"

#include <fmt/core.h>

#include <cstring>

#include "decode/packets/memory_access.h"
#include "decode/packets/packet_walker.h"
#include "vgpu/checks/checked_run.h"
#include "vgpu/debug/hold/hold.h"
#include "vgpu/graphics/draw.h"
#include "vgpu/waves/launch_registers.h"

namespace gpuscope::vgpu {

bool ShaderPipeline::execute(std::span<const uint32_t> words) {
    if (!executesShaders(registers_.generation())) return false;
    decode::PacketWalker walker(registers_.generation(), decode::Ring::Graphics, words);
    const decode::Packet packet = *walker.next();
    registers_.apply(packet, {}, &memory_);
    if (deviceHold() && deviceHold()->skips(packet, registers_)) return true;
    if (!packet.format || packet.format->work == decode::PacketWork::None) return false;
    const bool launches = packet.format->work != decode::PacketWork::Other;
    if (packet.fault != decode::PacketFault::None) {
        if (launches) throw std::runtime_error(decode::describeFault(packet));
        return false;
    }
    if (packet.is("COPY_DATA")) return copyData(packet);
    if (packet.is("EVENT_WRITE")) return writeSampleCounts(packet);
    const std::optional<decode::LaunchKind> kind = decode::launchKind(packet);
    if (!kind) return false;
    try {
        kind == decode::LaunchKind::Draw ? draw(packet) : dispatch(groupCounts(packet));
    } catch (const std::runtime_error&) {
        if (!uploadsLeft_) throw;
    }
    return true;
}

bool ShaderPipeline::affords(double texels) {
    if (!uploadsLeft_) return true;
    if (texels > double(*uploadsLeft_)) return false;
    *uploadsLeft_ -= uint64_t(texels);
    return true;
}

void ShaderPipeline::draw(const decode::Packet& packet) {
    const decode::HardwareDraw hardware = decode::hardwareDraw(packet, decode::LaunchKind::Draw, registers_);
    const Draw simple{chip_, memory_, executor_, hardware, instructionLimit_, uploadsLeft_ != nullptr};
    const auto edge = [&](std::string_view field) { return double(simple.field("PA_SC_WINDOW_SCISSOR_BR", field)); };
    if (affords(edge("BR_X") * edge("BR_Y") * hardware.instances.value_or(1))) passedSamples_ += vgpu::execute(simple);
}

// From memory or the packet, to memory or a register. Drivers hand a shader the size of an indirect dispatch so.
bool ShaderPipeline::copyData(const decode::Packet& packet) {
    constexpr uint32_t kRegister = 0, kImmediate = 5;
    const std::vector<decode::MemoryAccess> ends = decode::memoryAccesses(packet);
    const bool isImmediate = packet.field("SRC_SEL") == kImmediate;
    if (!isImmediate && (ends.empty() || ends.front().writes)) return false;
    if (packet.field("DST_SEL") == kRegister)
        return packet.field("COUNT_SEL") == 0U;  // The register state has taken it.
    if (ends.empty() || !ends.back().writes) return false;
    MemoryCursor cursor(memory_);
    const auto at = [&](const decode::MemoryAccess& end) { return cursor.at(uint64_t(end.address), end.bytes); };
    const void* source = &packet.words[packet.find("SRC_ADDR_LO")->word];
    if (!isImmediate) source = at(ends.front());
    std::memmove(at(ends.back()), source, ends.back().bytes);
    return true;
}

// ZPASS_DONE, which on Gfx9 comes before each fence. The first render backend has counted every sample.
bool ShaderPipeline::writeSampleCounts(const decode::Packet& packet) {
    constexpr uint32_t kZpassDone = 0x15;
    constexpr uint64_t kValid = uint64_t{1} << 63, kBytesOfBackend = 16;
    const std::optional<decode::GpuAddress> first = packet.address("ADDRESS");
    if (!first || packet.field("EVENT_TYPE") != kZpassDone) return false;
    MemoryCursor cursor(memory_);
    uint64_t count = kValid | passedSamples_;
    for (uint64_t backend = 0; backend < 32; ++backend) {
        if (!(chip_.board.backendMask >> backend & 1)) continue;
        std::memcpy(cursor.at(uint64_t(*first) + kBytesOfBackend * backend, sizeof count), &count, sizeof count);
        count = kValid;
    }
    return true;
}

Triple ShaderPipeline::groupCounts(const decode::Packet& packet) const {
    if (packet.is("DISPATCH_DIRECT")) return {packet.words[1], packet.words[2], packet.words[3]};
    const bool hasAddress = packet.field("INITIATOR").has_value();
    if (!hasAddress && !registers_.argumentBase()) throw std::runtime_error("DISPATCH_INDIRECT follows no SET_BASE");
    const decode::GpuAddress address =
        *decode::hardwareDraw(packet, decode::LaunchKind::Dispatch, registers_).arguments;
    Triple counts{};
    if (memory_.read(address, std::as_writable_bytes(std::span(counts))) < sizeof counts)
        throw pageFault(uint64_t(address));
    return counts;
}

void ShaderPipeline::dispatch(Triple ends) {
    std::optional<Launch> launch = launchOf(registers_, ends);
    if (!launch || (deviceHold() && deviceHold()->keeps(registers_, ends, memory_))) return;
    double items = 1;
    for (size_t axis = 0; axis < 3; ++axis) items *= double(ends[axis]) * launch->shader.groupSize[axis];
    if (!affords(items)) return;
    launch->instructionLimit = instructionLimit_;
    checked_ ? checked_->run(executor_, *launch) : executor_.run(*launch);
}

}  // namespace gpuscope::vgpu
