#include "decode/check/descriptor_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {
namespace {

// The pitch that the mode gives a surface one element wide. It is tall, so that no padding of a slice widens it.
uint32_t pitchStep(const Chip& chip, Surface surface) {
    surface.width = surface.levels = 1;
    surface.height = 4096;
    surface.pitch = surface.paddedHeight = 0;
    return layoutOf(chip, surface).levels[0].padded.width;
}

// The bytes of one macro tile or swizzle block, less the splits that lie elsewhere.
uint64_t baseAlignment(const Level& level) { return std::max<uint64_t>(level.columnStride << level.gap.count, 1); }

bool checkPitch(const Chip& chip, const Descriptor& descriptor, const std::string& name, Findings& findings) {
    const Surface& surface = *descriptor.surface;
    if (!surface.pitch || (chip.generation >= Generation::Gfx9 && surface.levels > 1)) return true;
    Surface least = surface;
    least.pitch = 0;
    const Level level = layoutOf(chip, least).levels[0];
    // Stencil has the pitch of the depth beside it, which the kernel accepts in whole tiles.
    const uint32_t step =
        descriptor.kind == DescriptorKind::StencilTarget ? level.block.width : pitchStep(chip, surface);
    const bool isGeneral = level.mode == "LINEAR_GENERAL";
    if (surface.pitch >= level.size.width && (isGeneral || surface.pitch % step == 0)) return true;
    findings.push_back(
        {Rule::SurfacePitch, name,
         surface.pitch < level.size.width
             ? fmt::format("its pitch is {} elements, less than its width of {}", surface.pitch, level.size.width)
             : fmt::format("its pitch is {} elements, but {} needs a multiple of {} for {}-byte elements",
                           surface.pitch, level.mode, step, surface.bytesPerElement),
         fmt::format("use a pitch of {}, and size the buffer for it",
                     alignUp(std::max(surface.pitch, level.size.width), step))});
    return false;
}

void checkSurface(const Chip& chip, const Descriptor& descriptor, const std::string& name, const Surroundings& around,
                  Findings& findings) {
    Surface surface = *descriptor.surface;
    if (!checkPitch(chip, descriptor, name, findings)) return;
    const GpuAddress base = splitBaseSwizzle(chip, surface, descriptor.address);
    const Layout layout = layoutOf(chip, surface);
    const Level& first = layout.levels[0];

    if (const uint64_t alignment = baseAlignment(first); first.block.height > 1 && uint64_t(base) % alignment) {
        findings.push_back(
            {Rule::SurfaceAlignment, name,
             fmt::format("it starts at {:#x}, but {} needs a multiple of {:#x}", uint64_t(base), first.mode, alignment),
             fmt::format("allocate it with an alignment of {} bytes, or use a mode with smaller tiles", alignment)});
        return;
    }
    const auto room = checkReachable(around, name, base, findings);
    const Level& last = *std::ranges::max_element(layout.levels, {}, &Level::end);
    if (!room || last.end() <= *room) return;
    findings.push_back({Rule::SurfaceSize, name,
                        fmt::format("{}x{}x{} with {} level{} in {} is padded to {}x{} elements of {} bytes and "
                                    "reaches {} bytes from {:#x}, but its buffer ends after {}",
                                    surface.width, surface.height, surface.depth, surface.levels,
                                    surface.levels == 1 ? "" : "s", first.mode, first.padded.width, first.padded.height,
                                    surface.bytesPerElement, last.end(), uint64_t(base), *room),
                        fmt::format("allocate {} bytes, or correct the size", layout.size)});
}

}  // namespace

void checkDescriptor(const Chip& chip, const Descriptor& descriptor, const std::string& name,
                     const Surroundings& around, Findings& findings) {
    if (descriptor.isNull || descriptor.kind == DescriptorKind::Sampler) return;
    if (descriptor.kind == DescriptorKind::Buffer) {
        // Drivers switch the range check off with the largest size, and bound the accesses themselves.
        const bool isUnbounded = descriptor.bytes >= UINT32_MAX - 0xffff;
        // The last record need not fill its stride.
        const uint64_t slack = std::min<uint64_t>(descriptor.stride, descriptor.bytes - 1);
        return checkRange(around, name, descriptor.address, isUnbounded ? 1 : descriptor.bytes - slack, findings);
    }
    if (!descriptor.surface || !chip.addressing.known) {
        checkReachable(around, name, descriptor.address, findings);
        return;
    }
    try {
        checkSurface(chip, descriptor, name, around, findings);
    } catch (const std::runtime_error& impossible) {
        findings.push_back(
            {Rule::TileMode, name, impossible.what(), "choose a tile mode that the chip has for this kind of surface"});
    }
}

}  // namespace gpuscope::decode
