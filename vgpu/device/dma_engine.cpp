#include "vgpu/device/dma_engine.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/descriptors/box_copy.h"
#include "decode/packets/memory_access.h"
#include "decode/packets/packet_walker.h"
#include "decode/packets/relocations.h"
#include "decode/texel/element.h"
#include "decode/text.h"
#include "vgpu/images/placed_surface.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode;

// As much of a range as one buffer holds.
std::span<std::byte> firstPiece(const AddressSpace& memory, GpuAddress address, uint64_t size) {
    std::byte* bytes = MemoryCursor(memory).at(uint64_t(address), 1);
    return {bytes, std::min(size, memory.translate(uint64_t(address)).size)};
}

void write(const AddressSpace& memory, GpuAddress address, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const std::span<std::byte> piece = firstPiece(memory, address, bytes.size());
        std::memmove(piece.data(), bytes.data(), piece.size());
        address = address + piece.size();
        bytes = bytes.subspan(piece.size());
    }
}

void copyBytes(const AddressSpace& memory, GpuAddress source, GpuAddress destination, uint64_t size) {
    for (uint64_t done = 0; done < size;) {
        const std::span<std::byte> piece = firstPiece(memory, source + done, size - done);
        write(memory, destination + done, piece);
        done += piece.size();
    }
}

void fill(const AddressSpace& memory, const decode::MemoryAccess& range, uint32_t value) {
    const std::vector<uint32_t> piece(std::min<uint64_t>(range.bytes + 3, 1 << 20) / 4, value);
    const auto bytes = std::as_bytes(std::span(piece));
    for (uint64_t done = 0; done < range.bytes; done += bytes.size())
        write(memory, range.address + done, bytes.first(std::min<uint64_t>(range.bytes - done, bytes.size())));
}

PlacedSurface placed(const Chip& chip, const BoxCopy& copy, const CopySide& side) {
    const Texel last{side.origin.x + copy.size.width - 1, side.origin.y + copy.size.height - 1,
                     side.origin.slice + copy.size.depth - 1, side.origin.level};
    if (!side.tiled) {
        const uint64_t size = copy.bytesPerElement;
        return {{.size = {last.x + 1, last.y + 1, last.slice + 1},
                 .columnStride = size,
                 .rowStride = size * side.pitch,
                 .sliceStride = size * side.slicePitch},
                side.address};
    }
    PlacedSurface surface(chip, *side.tiled, side.address);
    if (!surface.holds(last)) throw std::runtime_error("a DMA copy reaches outside its tiled surface");
    return surface;
}

void copyBox(const Chip& chip, const AddressSpace& memory, const BoxCopy& copy) {
    const auto [width, height, depth] = copy.size;
    if (!width || !height || !depth) return;
    const PlacedSurface source = placed(chip, copy, copy.source), destination = placed(chip, copy, copy.destination);
    MemoryCursor reader(memory), writer(memory);
    const uint32_t size = copy.bytesPerElement;
    for (uint32_t row = 0; row < height * depth; ++row) {
        const auto startOf = [&](Texel at) {
            return Texel{at.x, at.y + row % height, at.slice + row / height, at.level};
        };
        Texel from = startOf(copy.source.origin), to = startOf(copy.destination.origin);
        for (uint32_t x = 0; x < width; ++x, ++from.x, ++to.x)
            copyElement(writer.at(destination.addressOf(to), size), reader.at(source.addressOf(from), size), size);
    }
}

void execute(const Chip& chip, const AddressSpace& memory, const Packet& packet) {
    if (packet.fault != PacketFault::None) throw std::runtime_error(describeFault(packet));
    if (const auto copy = boxCopyOf(packet)) return copyBox(chip, memory, *copy);
    const std::string_view name = packet.format->name;
    const std::vector<decode::MemoryAccess> ranges = memoryAccesses(packet);
    if (text::isAnyOf(name, {"COPY_LINEAR", "COPY_BYTES", "COPY_BROADCAST_LINEAR"})) {
        for (const decode::MemoryAccess& target : std::span(ranges).subspan(1))
            copyBytes(memory, ranges[0].address, target.address, target.bytes);
    } else if (text::isAnyOf(name, {"WRITE_LINEAR", "WRITE_UNTILED", "FENCE"})) {
        write(memory, ranges[0].address, std::as_bytes(packet.words.last(ranges[0].bytes / 4)));
    } else if (name == "CONSTANT_FILL") {
        const uint32_t value = packet.field("SRC_DATA_LO").value_or(packet.field("DATA").value_or(0));
        fill(memory, ranges[0], packet.field("FILLSIZE") == 0U ? (value & 0xff) * 0x01010101 : value);
    } else if (name.starts_with("TIMESTAMP_GET")) {
        write(memory, ranges[0].address, std::as_bytes(std::span<const uint64_t>(std::array{counterTicks(chip)})));
    } else if (!text::isAnyOf(name, {"NOP", "TRAP"})) {
        throw std::runtime_error(
            fmt::format("the DMA packet {} was submitted in a form that this virtual chip does not execute", name));
    }
}

}  // namespace

void runDma(const Chip& chip, const AddressSpace& memory, const Submission& submission) {
    const bool skips = submission.unexecutable == Unexecutable::IsSkipped;
    const auto run = [&](std::span<const uint32_t> words) {
        for (PacketWalker walker(chip.generation, Ring::Dma, words); const auto packet = walker.next();) {
            try {
                execute(chip, memory, *packet);
            } catch (const std::runtime_error&) {
                if (!skips) throw;
            }
        }
    };
    if (!submission.words.empty()) {
        std::vector<GpuAddress> buffers;
        for (const uint64_t address : submission.relocations) buffers.push_back(GpuAddress{address});
        const RelocatedBuffer relocated = relocate(chip.generation, Ring::Dma, submission.words, buffers);
        if (!relocated.faults.empty()) throw std::runtime_error(relocated.faults[0].message);
        run(relocated.words);
    }
    for (const CommandBuffer& buffer : submission.buffers) {
        std::vector<uint32_t> words(buffer.wordsRun());
        const size_t known = memory.read(GpuAddress{buffer.address}, std::as_writable_bytes(std::span(words)));
        if (known < 4 * words.size()) throw pageFault(buffer.address + known);
        run(words);
    }
}

}  // namespace gpuscope::vgpu
