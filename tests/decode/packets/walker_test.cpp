// The walker, register state and relocations, on streams written out word by word.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <random>

#include "decode/chips/chip_table.h"
#include "decode/chips/identify.h"
#include "decode/descriptors/stage_slots.h"
#include "decode/packets/memory_access.h"
#include "decode/packets/packet_walker.h"
#include "decode/registers/pm4_opcodes.h"
#include "inspect/hardware/dump_views.h"

namespace gpuscope::decode {
namespace {

using enum Generation;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

constexpr uint32_t type3(uint32_t opcode, uint32_t bodyWords) {
    return 0xc0000000 | (bodyWords - 1) << 16 | opcode << 8;
}

struct Memory : GpuMemory {
    std::map<uint64_t, Words> buffers;

    size_t read(GpuAddress address, std::span<std::byte> out) const override {
        for (const auto& [start, words] : buffers) {
            const uint64_t offset = uint64_t(address) - start;
            if (offset >= 4 * words.size()) continue;
            const size_t size = std::min<size_t>(out.size(), 4 * words.size() - offset);
            std::copy_n(std::as_bytes(std::span(words)).data() + offset, size, out.data());
            return size;
        }
        return 0;
    }
};

std::vector<std::string> walk(Generation generation, Ring ring, const Words& words, const Memory* memory = nullptr) {
    std::vector<std::string> seen;
    PacketWalker walker(generation, ring, words, GpuAddress{0x1000}, memory);
    while (const auto packet = walker.next()) {
        seen.push_back(packet->fault == PacketFault::None ? packet->name() : describeFault(*packet));
    }
    return seen;
}

RegisterState stateAfter(Generation generation, const Words& words, const Memory* memory = nullptr) {
    RegisterState state(generation);
    PacketWalker walker(generation, Ring::Graphics, words, {}, memory);
    for (uint32_t index = 0; const auto packet = walker.next(); ++index) state.apply(*packet, {7, index}, memory);
    return state;
}

TEST(Walker, TakesTypes0And2UpToGfx6) {
    const Words words{0x00002010, 0x8000, 0x80000000, type3(0x2f, 1), 1};
    EXPECT_THAT(walk(R700, Ring::Graphics, words), ElementsAre("TYPE0", "TYPE2", "NUM_INSTANCES"));
    EXPECT_EQ(stateAfter(R700, words).field("WAIT_UNTIL", "WAIT_3D_IDLE"), 1U);
    EXPECT_THAT(walk(Gfx8, Ring::Graphics, words), ElementsAre(HasSubstr("type 0"), "TYPE2", "NUM_INSTANCES"));
}

TEST(Walker, NamesEachFaultAndGoesOn) {
    EXPECT_THAT(
        walk(Gfx8, Ring::Graphics,
             {type3(0xee, 1), 0, type3(0x2d, 1), 3, type3(0x76, 3), 0x3ff, 1, 2, 0xffff1000, type3(0x2d, 2), 3}),
        ElementsAre("GFX8 has no type 3 opcode 0xee", "the header makes DRAW_INDEX_AUTO 2 words long; it takes 3",
                    HasSubstr("0xbffc to 0xc000; it reaches only 0xb000 to 0xbffc"), "NOP",
                    "DRAW_INDEX_AUTO is 3 words long, but the buffer ends after 2 of them"));
}

TEST(Walker, ReturnsFromACallAndNotFromAChain) {
    constexpr uint32_t kChain = 1 << 20;
    Memory memory;
    memory.buffers[0x8001'00002000] = {type3(0x2f, 1), 1, type3(0x3f, 3), 0x3000, 0, kChain | 2, type3(0x12, 1), 0};
    memory.buffers[0x3000] = {type3(0x42, 1), 0};
    EXPECT_THAT(walk(Gfx9, Ring::Graphics, {type3(0x3f, 3), 0x2000, 0xffff8001, 8, 0xffff1000}, &memory),
                ElementsAre("INDIRECT_BUFFER", "NUM_INSTANCES", "INDIRECT_BUFFER", "PFP_SYNC_ME", "NOP"));

    memory.buffers[0x3000] = {type3(0x3f, 3), 0x1000, 0, kChain | 4};
    EXPECT_THAT(walk(Gfx9, Ring::Graphics, {type3(0x3f, 3), 0x3000, 0, kChain | 4}, &memory),
                ElementsAre("INDIRECT_BUFFER", HasSubstr("leads back to itself")));
    EXPECT_THAT(walk(Gfx9, Ring::Graphics, {type3(0x3f, 3), 0x9000, 0, 4}, &memory),
                ElementsAre(HasSubstr("not all in known memory")));
}

TEST(Walker, MeasuresDmaPackets) {
    // WRITE counts its data words; from GFX9 on, one less.
    EXPECT_THAT(walk(Gfx8, Ring::Dma, {2, 0x100, 0, 2, 7, 7, 0}), ElementsAre("WRITE_UNTILED", "NOP"));
    EXPECT_THAT(walk(Gfx9, Ring::Dma, {2, 0x100, 0, 1, 7, 7, 0}), ElementsAre("WRITE_UNTILED", "NOP"));
    EXPECT_THAT(walk(Evergreen, Ring::Dma, {0x20000002, 0x100, 0, 7, 7, 0xf0000000, 0x10000000, 0}),
                ElementsAre("WRITE_LINEAR", "NOP", HasSubstr("no DMA opcode")));
}

TEST(Walker, TakesBothOpcodesForACallOnGfx6) {
    EXPECT_THAT(walk(Gfx6, Ring::Graphics, {type3(0x32, 3), 0, 0, 0, type3(0x3f, 3), 0, 0, 0}),
                ElementsAre("INDIRECT_BUFFER", "INDIRECT_BUFFER"));
}

std::vector<std::string> accessesOf(Generation generation, Ring ring, const Words& words) {
    std::vector<std::string> seen;
    for (const MemoryAccess& access : memoryAccesses(*PacketWalker(generation, ring, words).next())) {
        seen.push_back(fmt::format("{} {} at {:#x} / {}", access.writes ? "writes" : "reads", access.bytes,
                                   uint64_t(access.address), access.alignment));
    }
    return seen;
}

TEST(MemoryAccesses, FollowTheSizesAndConditionsOfTheTables) {
    const auto graphics = [](const Words& words) { return accessesOf(Gfx8, Ring::Graphics, words); };
    EXPECT_THAT(graphics({type3(0x37, 6), 5 << 8, 0x100, 1, 7, 7, 7}), ElementsAre("writes 12 at 0x100000100 / 4"));
    EXPECT_THAT(graphics({type3(0x37, 4), 0, 0x100, 0, 7}), ElementsAre()) << "it writes a register";
    EXPECT_THAT(graphics({type3(0x40, 5), 1 << 16 | 5 << 8 | 1, 0x10, 0, 0x20, 0}),
                ElementsAre("reads 8 at 0x10 / 4", "writes 8 at 0x20 / 4"));
    EXPECT_THAT(graphics({type3(0x50, 6), 2 << 29, 7, 0, 0x20, 0, 64}), ElementsAre("writes 64 at 0x20 / 1"));
    EXPECT_THAT(graphics({type3(0x46, 1), 7}), ElementsAre()) << "its address is left off";
    EXPECT_THAT(graphics({type3(0x46, 3), 56, 0x10, 0}), ElementsAre());
    EXPECT_THAT(accessesOf(Gfx9, Ring::Dma, {1, 15, 0, 0x10, 0, 0x20, 0}),
                ElementsAre("reads 16 at 0x10 / 1", "writes 16 at 0x20 / 1"));
}

TEST(Pm4Opcodes, MeanWhatTheyDoOnEachGeneration) {
    EXPECT_EQ(pm4Opcodes(R700)[0x24].work, PacketWork::None) << "START_3D_CMDBUF";
    EXPECT_EQ(pm4Opcodes(Evergreen)[0x24].work, PacketWork::Draw);
    EXPECT_EQ(pm4Opcodes(Gfx11)[0x4e].work, PacketWork::Draw);
    EXPECT_EQ(pm4Opcodes(Gfx11)[0xb1].work, PacketWork::Other);
}

// A new row that takes another's ids fails here.
TEST(ChipTable, EachRowIsFoundByItsOwnIds) {
    for (const chip_table::Row& row : chip_table::kRows) {
        std::vector<DeviceReport> reports;
        for (const auto [first, last] : row.ids.pci) {
            for (uint32_t id = first; id <= last; ++id) reports.push_back({.pciId = id});
        }
        for (const auto [first, last] : row.ids.revisions) {
            for (uint32_t id = first; id <= last; ++id)
                reports.push_back({.family = id >> 8, .externalRevision = id & 0xff});
        }
        const Board& board = row.chip.board;
        if (row.chip.isVirtual) reports.push_back({board.pciId, board.family, board.externalRevision});
        EXPECT_FALSE(reports.empty()) << row.chip.name;
        for (const DeviceReport& report : reports) ASSERT_EQ(identifyChip(report).value().name, row.chip.name);
    }
    EXPECT_FALSE(identifyChip({}));
}

TEST(RegisterState, KnowsOnlyWhatPacketsSet) {
    Memory memory;
    memory.buffers[0x4000] = {0, 0, 0x22};
    const RegisterState state = stateAfter(Gfx9,
                                           {type3(0x12, 1), 0,                          // CLEAR_STATE
                                            type3(0x69, 2), 0x200, 0xf0,                // DB_DEPTH_CONTROL
                                            type3(0x51, 3), 0x200, 0x1f, 0x02,          // CONTEXT_REG_RMW
                                            type3(0x61, 4), 0x4000, 0, 2, 2,            // LOAD_CONTEXT_REG
                                            type3(0x37, 4), 0, 0xb030 / 4, 0, 0x1234},  // WRITE_DATA
                                           &memory);
    EXPECT_EQ(state.value("PA_SC_SCREEN_SCISSOR_BR"), 0x40004000U);
    EXPECT_EQ(state.value("DB_DEPTH_CONTROL"), 0xe2U);
    EXPECT_EQ(state.at(0x28800)->setBy, (PacketId{7, 2}));
    EXPECT_EQ(state.value("DB_DEPTH_VIEW"), 0x22U);
    EXPECT_EQ(state.value("DB_RENDER_OVERRIDE"), std::nullopt) << "it was loaded from past the known memory";
    EXPECT_EQ(state.value("SPI_SHADER_USER_DATA_PS_0"), 0x1234U);
    EXPECT_EQ(state.value("SPI_SHADER_USER_DATA_PS_1"), std::nullopt);

    RegisterState copy = state;
    copy.set(0x28800, 1);
    EXPECT_EQ(state.value("DB_DEPTH_CONTROL"), 0xe2U);
}

TEST(RegisterState, HoldsTheAluConstantsOfR600) {
    const RegisterState state =
        stateAfter(R700, {type3(0x68, 2), 0x300, 4, type3(0x6a, 3), 4 * 256 + 1, 0x3f800000, 0x40000000});
    EXPECT_THAT(constantFile(state, HardwareStage::Vs), ElementsAre(std::nullopt, 0x3f800000U, 0x40000000U));
    EXPECT_THAT(constantFile(state, HardwareStage::Ps), ElementsAre());
}

TEST(Relocations, FollowNopsOnTheGraphicsRingAndPositionsOnTheDmaRing) {
    const GpuAddress buffers[] = {GpuAddress{0x10'00000000}, GpuAddress{0x200000}};
    const Words graphics{type3(0x69, 2), 0x210, 0x3, type3(0x10, 1), 4,  // SQ_PGM_START_PS
                         type3(0x26, 2), 0x40,  0,   type3(0x10, 1), 0,  // INDEX_BASE
                         type3(0x26, 2), 0,     0,   type3(0x10, 1), 8,  // Past the list.
                         type3(0x26, 2), 0,     0};                      // No NOP.
    const RelocatedBuffer done = relocate(Evergreen, Ring::Graphics, graphics, buffers);
    EXPECT_EQ(done.words[2], 0x2003U);
    EXPECT_THAT(std::span(done.words).subspan(6, 2), ElementsAre(0x40, 0x10));
    ASSERT_EQ(done.faults.size(), 2U);
    EXPECT_THAT(done.faults[0].message, HasSubstr("takes relocation 2, but the list has 2"));
    EXPECT_EQ(done.faults[1].word, 16U);

    // The source comes first in the list, and second in the packet.
    EXPECT_THAT(relocate(Evergreen, Ring::Dma, Words{0x30000001, 8, 4, 0, 0}, buffers).words,
                ElementsAre(0x30000001, 0x200008, 4, 0, 0x10));
}

// Headers that are mostly well formed, so that the walk gets into the packets.
Words randomStream(std::mt19937& random) {
    Words words;
    while (words.size() < 200) {
        const uint32_t body = 1 + random() % 9;
        words.push_back(random() % 8 ? type3(random() % 0xa0, body) : random() >> random() % 32);
        for (uint32_t index = 0; index < body; ++index) words.push_back(random() >> random() % 32);
    }
    return words;
}

TEST(AnyWords, AreCoveredExactlyOnceOnEveryGeneration) {
    std::mt19937 random(5);
    for (int round = 0; round < 660; ++round) {
        const auto generation = Generation(round % 11);
        const Ring ring = round % 3 ? Ring::Graphics : Ring::Dma;
        const Words words = randomStream(random);
        const inspect::HardwareEvent event = inspect::decodeDump({.generation = generation}, ring, words);
        size_t covered = 0;
        for (const inspect::EventPacket& entry : event.submissions[0].packets) {
            ASSERT_EQ(entry.packet.offset, 4 * covered);
            ASSERT_EQ(decodeWords(entry.packet).size(), entry.packet.words.size());
            ASSERT_EQ(describeFault(entry.packet).empty(), entry.packet.fault == PacketFault::None);
            for (const MemoryAccess& access : memoryAccesses(entry.packet))
                ASSERT_LT(uint64_t(access.address), 1ULL << 48);
            covered += entry.packet.words.size();
        }
        ASSERT_EQ(covered, words.size());
        const GpuAddress buffers[] = {GpuAddress{0x10000}};
        ASSERT_EQ(relocate(generation, ring, words, buffers).words.size(), words.size());
    }
}

TEST(AnyWords, MakeDescriptorsAndTargetsWithASummary) {
    std::mt19937 random(6);
    for (int round = 0; round < 220; ++round) {
        const auto generation = Generation(round % 11);
        Words words(8);
        std::ranges::generate(words, std::ref(random));
        for (const auto kind : {DescriptorKind::Buffer, DescriptorKind::Image, DescriptorKind::Sampler}) {
            ASSERT_NE(decodeDescriptor(generation, kind, words).summary, "");
        }
        RegisterState state(generation);
        for (uint32_t offset = 0; offset < 0x1000; offset += 4) {
            state.set(0x28000 + offset, random());
            state.set(0xb000 + offset, random());
        }
        for (const Descriptor& target : renderTargets(state)) ASSERT_NE(target.summary, "");
        ASSERT_EQ(shaderLaunches(state, LaunchKind::Draw).back().stage, HardwareStage::Ps);
    }
}

TEST(RegisterPairs, SetEachRegisterThatTheyName) {
    // The packed form, with the offsets that Mesa 26 starts with; then the plain form, with a register out of reach.
    const std::vector<uint32_t> words = {0xc003b900, 2,     0x0090000c, 0x00010002, 0x80000000,
                                         0xc003ba00, 0x240, 7,          0x8000,     9};
    PacketWalker walker(Generation::Gfx11, Ring::Graphics, words);
    RegisterState state(Generation::Gfx11);
    while (const auto packet = walker.next()) {
        EXPECT_EQ(describeFault(*packet), "");
        EXPECT_EQ(decodeWords(*packet).size(), packet->words.size());
        state.apply(*packet, {}, nullptr);
    }
    EXPECT_EQ(state.field("PA_SC_SCREEN_SCISSOR_TL", "TL_X"), 2U);
    EXPECT_EQ(state.field("PA_SC_GENERIC_SCISSOR_TL", "WINDOW_OFFSET_DISABLE"), 1U);
    EXPECT_EQ(state.value("COMPUTE_USER_DATA_0"), 7U);
    EXPECT_EQ(state.all().size(), 3U);
}

}  // namespace
}  // namespace gpuscope::decode
