// Command buffers, descriptors and hex dumps, as `decode`, `show` and `check` read them.
#include <array>

#include "decode/check/descriptor_checks.h"
#include "decode/check/draw_checks.h"
#include "decode/check/packet_checks.h"
#include "decode/check/waits.h"
#include "decode/constants/typed_layout.h"
#include "decode/descriptors/stage_slots.h"
#include "decode/dumps/dump.h"
#include "decode/packets/packet_walker.h"
#include "decode/packets/relocations.h"
#include "decode/tiling/layout.h"
#include "tests/fuzz/targets.h"

namespace gpuscope::test {
namespace {

using namespace decode;

Surroundings surroundingsOf(const ChipInput& input) {
    return {&input, [](GpuAddress address) -> std::optional<MappedRange> {
                const auto number = uint64_t(address);
                if (number >> 20 & 1) return std::nullopt;
                return MappedRange{GpuAddress{number >> 20 << 20}, 1 << 20, !(number >> 21 & 1),
                                   bool(number >> 22 & 1)};
            }};
}

void placeTexels(const Chip& chip, const Descriptor& descriptor) {
    if (!descriptor.surface) return;
    Surface surface = *descriptor.surface;
    splitBaseSwizzle(chip, surface, descriptor.address);
    const Layout layout = layoutOf(chip, surface);
    for (uint32_t index = 0; index < layout.levels.size(); ++index) {
        const Level& level = layout.levels[index];
        const Texel last{level.size.width - 1, level.size.height - 1, level.size.depth - 1, index, level.samples - 1};
        require(layout.offsetOf(last) < layout.size, "a texel lies in its surface");
    }
    layout.texelAt(layout.size / 3);
}

void readDraw(const ChipInput& input, const HardwareDraw& draw) {
    draw.summary();
    Findings findings;
    DrawChecker(input.chip).check(draw, surroundingsOf(input), findings);
    renderTargets(draw.registers);
    if (input.chip.generation > Generation::Cayman) return;
    const uint32_t slot = input.choices >> 4;
    for (const ShaderLaunch& launch : draw.shaders) {
        resourceInSlot(draw.registers, launch.stage, slot);
        samplerInSlot(draw.registers, launch.stage, slot);
        constantBufferInSlot(draw.registers, launch.stage, slot);
        constantFile(draw.registers, launch.stage);
    }
}

}  // namespace

// Choices: the ring in bits 0 and 1, relocation in bit 2, and whether called buffers are followed in bit 3.
void readPackets(std::string_view bytes) {
    constexpr uint32_t kMostPackets = 2000;
    ChipInput input(bytes);
    const Generation generation = input.chip.generation;
    const auto ring = Ring((input.choices & 3) % 3);
    if (input.choices & 4) {
        const std::array<GpuAddress, 8> buffers{GpuAddress{0}, GpuAddress{0x100}, GpuAddress{0xff'0000'0000}};
        input.words = relocate(generation, ring, input.words, buffers).words;
    }
    const GpuMemory* memory = input.choices & 8 ? &input : nullptr;
    PacketWalker walker(generation, ring, input.words, {}, memory);
    RegisterState state(generation);
    WaitChecker waits;
    std::optional<HardwareDraw> lastDraw;
    size_t words = 0;
    for (PacketId id; const auto packet = walker.next(); ++id.packet) {
        if (id.packet == kMostPackets) return;
        words += packet->words.size();
        require(decodeWords(*packet).size() == packet->words.size(), "each word is decoded");
        require(describeFault(*packet).empty() == (packet->fault == PacketFault::None), "each fault is described");
        Findings findings;
        checkPacket(*packet, ring, surroundingsOf(input), findings);
        waits.see(*packet, id, 0, memory);
        state.apply(*packet, id, memory);
        if (const auto kind = launchKind(*packet)) lastDraw = hardwareDraw(*packet, *kind, state);
    }
    require(memory || words == input.words.size(), "each word is in one packet");
    waits.endlessWaits();
    if (lastDraw) readDraw(input, *lastDraw);
}

// Choices: the kind. A target's words are pairs of a context register's number and its value.
void readDescriptors(std::string_view bytes) {
    const ChipInput input(bytes);
    const auto kind = DescriptorKind(input.choices % 4);
    std::vector<Descriptor> descriptors;
    if (kind == DescriptorKind::ColorTarget) {
        constexpr uint32_t kContextRegisters = 0x28000;
        RegisterState state(input.chip.generation);
        for (size_t at = 0; at + 1 < input.words.size(); at += 2)
            state.set(kContextRegisters + input.words[at] % 1024 * 4, input.words[at + 1]);
        descriptors = renderTargets(state);
    } else {
        descriptors = {decodeDescriptor(input.chip.generation, kind, input.words)};
    }
    for (const Descriptor& descriptor : descriptors) {
        Findings findings;
        checkDescriptor(input.chip, descriptor, "it", surroundingsOf(input), findings);
        placeTexels(input.chip, descriptor);
    }
}

// What follows a form feed is the layout that names the words.
void readHexDump(std::string_view input) {
    const size_t end = input.find('\f');
    const Generation generation = virtualChips()[input.size() % virtualChips().size()].generation;
    const Dump dump = readPacketDump(input.substr(0, end), DumpForm::Detect, generation, Ring(input.size() % 3));
    require(!dump.words.empty() && dump.readPointer < dump.words.size(), "the read pointer is at a word");
    if (end == input.npos || dump.words.size() > 4096) return;
    const std::vector<std::optional<uint32_t>> words(dump.words.begin(), dump.words.end());
    require(labelWords(words, parseLayout(input.substr(end + 1))).size() == words.size(), "each word is listed");
}

}  // namespace gpuscope::test
