#include "vgpu/device/shader_pipeline.h"

#include <fmt/core.h>

#include <cstring>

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
    if (packet.is("COPY_DATA") && packet.fault == decode::PacketFault::None) return copyData(words);
    if (packet.is("EVENT_WRITE")) return writeSampleCounts(words);
    const bool isDirect = packet.is("DISPATCH_DIRECT");
    const bool isDraw = decode::launchKind(packet) == decode::LaunchKind::Draw;
    if (!isDraw && !isDirect && !packet.is("DISPATCH_INDIRECT")) return false;
    if (packet.fault != decode::PacketFault::None) throw std::runtime_error(decode::describeFault(packet));
    try {
        isDraw ? draw(packet) : dispatch(isDirect ? Triple{words[1], words[2], words[3]} : indirectCounts(packet));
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
bool ShaderPipeline::copyData(std::span<const uint32_t> words) {
    constexpr uint32_t kRegister = 0, kImmediate = 5;
    const uint32_t from = words[1] & 0xf, to = words[1] >> 8 & 0xf, size = words[1] >> 16 & 1 ? 8 : 4;
    if (from != 1 && from != 2 && from != kImmediate) return false;
    if (to == kRegister) return size == 4;  // The register state has taken it.
    if (to != 1 && to != 2 && to != 5) return false;
    MemoryCursor cursor(memory_);
    const auto at = [&](size_t word) {
        return cursor.at(uint64_t(decode::joinAddress(words[word], words[word + 1])), size);
    };
    const void* source = from == kImmediate ? static_cast<const void*>(&words[2]) : at(2);
    std::memmove(at(4), source, size);
    return true;
}

// ZPASS_DONE, which on Gfx9 comes before each fence. The first render backend has counted every sample.
bool ShaderPipeline::writeSampleCounts(std::span<const uint32_t> words) {
    constexpr uint32_t kZpassDone = 0x15;
    constexpr uint64_t kValid = uint64_t{1} << 63;
    if (words.size() < 4 || (words[1] & 0x3f) != kZpassDone) return false;
    MemoryCursor cursor(memory_);
    const auto first = uint64_t(decode::joinAddress(words[2], words[3]));
    uint64_t count = kValid | passedSamples_;
    for (uint64_t backend = 0; backend < 32; ++backend) {
        if (!(chip_.board.backendMask >> backend & 1)) continue;
        std::memcpy(cursor.at(first + 16 * backend, 8), &count, 8);
        count = kValid;
    }
    return true;
}

Triple ShaderPipeline::indirectCounts(const decode::Packet& packet) const {
    const bool hasAddress = packet.words.size() > 3;
    if (!hasAddress && !registers_.argumentBase()) throw std::runtime_error("DISPATCH_INDIRECT follows no SET_BASE");
    const decode::GpuAddress address = hasAddress ? decode::joinAddress(packet.words[1], packet.words[2])
                                                  : *registers_.argumentBase() + packet.words[1];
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
