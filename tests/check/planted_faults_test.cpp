// Each kind of fault, planted in a stream that Mesa wrote and that has no finding of its own.
#include <algorithm>
#include <random>

#include "tests/check/planted_stream.h"

namespace gpuscope::test {
namespace {

using decode::Generation;
using decode::LaunchKind;
using enum decode::Rule;
using enum Generation;
using Stream = PlantedStream;

struct Fault {
    const char* what;
    decode::Rule rule;
    const char* field;  // Part of the finding's.
    Generation from, to;
    void (*plant)(Stream&);
};

uint32_t low(const Stream& stream) { return uint32_t(stream.address); }
uint32_t high(const Stream& stream) { return uint32_t(stream.address >> 32); }

// The draw's 4x4 texture is in the pixel shader's first slot after its constant buffers.
void resizeTexture(Stream& stream, uint32_t side, uint32_t pitch) {
    const auto set = [&](int word, const char* field, uint32_t value) {
        const std::string format = "SQ_TEX_RESOURCE_WORD" + std::to_string(word);
        stream.setIn(format + "_18", format, field, value);
    };
    set(0, "TEX_WIDTH", side - 1);
    set(1, "TEX_HEIGHT", side - 1);
    set(0, "PITCH", pitch / 8 - 1);
}

void dropState(Stream& stream) {
    stream.update("context = 99");
    stream.words.erase(stream.words.begin(), stream.words.begin() + ptrdiff_t(stream.launch));
}

const Fault kDrawFaults[] = {
    {"buffer cut inside a packet", TruncatedPacket, "COUNT", R700, Gfx11,
     [](Stream& s) { s.words.resize(s.launch + 2); }},
    {"type 1 header", PacketType, "TYPE", R700, Gfx11, [](Stream& s) { s.words[s.launch] &= 0x7fffffff; }},
    {"unknown opcode", UnknownOpcode, "OPCODE", R700, Gfx11, [](Stream& s) { s.words[s.launch] |= 0xff00; }},
    {"count one too high", PacketLength, "COUNT", R700, Gfx11, [](Stream& s) { s.words[s.launch] += 1 << 16; }},
    {"register offset in bytes", RegisterRange, "REG_OFFSET", R700, Gfx11,
     [](Stream& s) { s.insertPacket(0x69, {0x800, 0}); }},
    {"chain to itself", EndlessChain, "IB_BASE_ADDR", Gfx7, Gfx11,
     [](Stream& s) { s.insertPacket(0x3f, {low(s), high(s), 8 | 1 << 20}); }},
    {"draw on a compute ring", WrongRing, "OPCODE", Gfx7, Gfx11, [](Stream& s) { s.update("ring = 'compute'"); }},
    {"relocation past the list", Relocation, "", R700, Cayman, [](Stream& s) { s.emptyBufferList(); }},
    {"address with no relocation", Relocation, "", R700, Cayman,
     [](Stream& s) { s.insertPacket(0x3d, {0, 1 << 18, 1, 0}); }},
    {"write to nowhere", UnmappedAddress, "DST_ADDR", Gfx6, Gfx11,
     [](Stream& s) { s.insertPacket(0x37, {5 << 8, low(s), high(s) + 7, 1}); }},
    {"shader address in bytes", UnmappedAddress, "PGM_LO_PS", Gfx6, Gfx11,
     [](Stream& s) { s.value("SPI_SHADER_PGM_LO_PS") = s.value("SPI_SHADER_PGM_LO_PS") << 8 | 1U << 30; }},
    {"stale merged shader", UnmappedAddress, "PGM_LO_ES", Gfx10, Gfx11,
     [](Stream& s) { s.insertWrite("SPI_SHADER_PGM_LO_ES", 0x7f000000); }},
    {"query to nowhere", UnmappedAddress, "ADDRESS", Gfx11, Gfx11,
     [](Stream& s) { s.insertPacket(0xb1, {low(s), high(s) + 7}); }},
    {"stale colour target", UnmappedAddress, "colour target 0", R700, Gfx11,
     [](Stream& s) { s.value("CB_COLOR0_BASE") += 0x40000000; }},
    {"stale descriptor table", UnmappedAddress, "the pointer", Gfx6, Gfx11,
     [](Stream& s) { s.insertWrite("SPI_SHADER_USER_DATA_PS_3", 0x7f000000); }},
    {"empty buffer list", UnlistedBuffer, "PGM_LO_PS", Gfx6, Gfx11, [](Stream& s) { s.emptyBufferList(); }},
    {"odd fence address", MisalignedAddress, "ADDRESS", Gfx6, Gfx8,
     [](Stream& s) { s.insertPacket(0x47, {0x528, low(s) + 4, (high(s) & 0xffff) | 2U << 29, 1, 0}); }},
    {"copy past the end", BufferOverrun, "SRC_ADDR", Gfx7, Gfx11,
     [](Stream& s) { s.insertPacket(0x50, {2 << 20, low(s), high(s), 0, 0, 0x1fff00}); }},
    {"too many indices", BufferOverrun, "VGT_DMA_BASE", Gfx6, Gfx11,
     [](Stream& s) { s.insertPacket(0x27, {1 << 24, low(s), high(s), 1 << 24, 0}); }},
    {"wait for another value", EndlessWait, "REFERENCE", Gfx6, Gfx11,
     [](Stream& s) {
         s.insertPacket(0x37, {5 << 8, low(s), high(s), 1});
         s.insertPacket(0x3c, {0x13, low(s), high(s), 2, ~0U, 4});
     }},
    {"wait under the wrong mask", EndlessWait, "MASK", R700, Gfx11,
     [](Stream& s) { s.insertPacket(0x3c, {0x3, 0x2004, 0, 0x100, 0xff, 4}); }},
    {"array mode of a later chip", TileMode, "colour target 0", R700, Cayman,
     [](Stream& s) { s.set("CB_COLOR0_INFO", "ARRAY_MODE", 11); }},
    {"reserved swizzle mode", TileMode, "colour target 0", Gfx10, Gfx11,
     [](Stream& s) { s.set("CB_COLOR0_ATTRIB3", "COLOR_SW_MODE", 13); }},
    {"target pitch not whole tiles", SurfacePitch, "colour target 0", Evergreen, Gfx8,
     [](Stream& s) { s.value("CB_COLOR0_PITCH") -= 1; }},
    {"64x64 image with the pitch of 4x4", SurfacePitch, "PS resource", Evergreen, Cayman,
     [](Stream& s) { resizeTexture(s, 64, 8); }},
    {"64x64 image in the buffer of 4x4", SurfaceSize, "PS resource", Evergreen, Cayman,
     [](Stream& s) { resizeTexture(s, 64, 64); }},
    {"target inside a macro tile", SurfaceAlignment, "colour target 0", Evergreen, Cayman,
     [](Stream& s) { s.value("CB_COLOR0_BASE") |= 0xff; }},
    {"target inside a swizzle block", SurfaceAlignment, "colour target 0", Gfx10, Gfx11,
     [](Stream& s) { s.value("CB_COLOR0_BASE") |= 0xff; }},
    {"too many layers", SurfaceSize, "colour target 0", R700, Gfx8,
     [](Stream& s) { s.set("CB_COLOR0_VIEW", "SLICE_MAX", 1000); }},
    {"target too tall", SurfaceSize, "colour target 0", Gfx9, Gfx11,
     [](Stream& s) { s.set("CB_COLOR0_ATTRIB2", "MIP0_HEIGHT", 16383); }},
    {"no vertex shader", MissingShader, "VS", R700, Gfx10_3, dropState},
    {"no primitive shader", MissingShader, "PGM_LO_ES", Gfx11, Gfx11, dropState},
    {"data run as a shader", ShaderCode, "PGM_LO_PS", Gfx6, Gfx11,
     [](Stream& s) {
         const uint64_t data = s.address + s.launch * 4 + 512;
         s.insertPacket(0x10, std::vector<uint32_t>(256, ~0U));
         s.insertWrite("SPI_SHADER_PGM_LO_PS", uint32_t(data >> 8));
         s.insertWrite("SPI_SHADER_PGM_HI_PS", uint32_t(s.address >> 40 & 0xff));
     }},
    {"too few GPRs", VectorRegisters, "SQ_PGM_RESOURCES_PS.NUM_GPRS", R700, Cayman,
     [](Stream& s) { s.set("SQ_PGM_RESOURCES_PS", "NUM_GPRS", 1); }},
    {"too few VGPRs", VectorRegisters, "RSRC1_PS.VGPRS", Gfx6, Gfx11,
     [](Stream& s) { s.set("SPI_SHADER_PGM_RSRC1_PS", "VGPRS", 0); }},
    {"too few SGPRs", ScalarRegisters, "RSRC1_PS.SGPRS", Gfx6, Gfx9,
     [](Stream& s) { s.set("SPI_SHADER_PGM_RSRC1_PS", "SGPRS", 0); }},
    {"more GPRs than the stage has", RegisterBudget, "NUM_PS_GPRS", R700, R700,
     [](Stream& s) { s.set("SQ_PGM_RESOURCES_PS", "NUM_GPRS", 250); }},
    {"scratch with no ring", Scratch, "SPI_TMPRING_SIZE", Gfx6, Gfx11,
     [](Stream& s) { s.set("SPI_SHADER_PGM_RSRC2_PS", "SCRATCH_EN", 1); }},
    {"no interpolator", PixelInputs, "SPI_PS_INPUT_ENA", Gfx6, Gfx11,
     [](Stream& s) { s.insertWrite("SPI_PS_INPUT_ENA", 0x100); }},
};

const Fault kDispatchFaults[] = {
    {"2048 threads", GroupSize, "NUM_THREAD", Gfx6, Gfx11,
     [](Stream& s) { s.insertWrite("COMPUTE_NUM_THREAD_Y", 32); }},
    {"no threads", GroupSize, "NUM_THREAD", Evergreen, Cayman,
     [](Stream& s) { s.insertWrite("SPI_COMPUTE_NUM_THREAD_Z", 0); }},
    {"group that fits no compute unit", RegisterBudget, "VGPRS", Gfx6, Gfx11,
     [](Stream& s) {
         s.insertWrite("COMPUTE_NUM_THREAD_Y", 16);
         s.set("COMPUTE_PGM_RSRC1", "VGPRS", 63);
     }},
    {"too much LDS", LdsSize, "LDS_SIZE", Gfx6, Gfx11, [](Stream& s) { s.set("COMPUTE_PGM_RSRC2", "LDS_SIZE", 200); }},
};

std::string describe(const inspect::CheckReport& report) {
    std::string text;
    for (const auto& placed : report.findings) {
        text += std::string(nameOf(placed.finding.rule)) + " " + placed.finding.field + ": " + placed.finding.problem +
                "\n";
    }
    return text;
}

void expectEachIsFound(const std::string& chip, const char* script, LaunchKind kind, std::span<const Fault> faults) {
    Recording recording(chip, shaderRunner(sourcePath(script)));
    const inspect::CheckReport clean = Stream(recording, kind).check();
    ASSERT_GT(clean.draws, 0);
    ASSERT_EQ(describe(clean), "");
    for (const Fault& fault : faults) {
        Stream stream(recording, kind);
        if (stream.generation() < fault.from || stream.generation() > fault.to) continue;
        SCOPED_TRACE(fault.what);
        EXPECT_NO_THROW(fault.plant(stream));
        const inspect::CheckReport report = stream.check();
        EXPECT_TRUE(std::ranges::any_of(report.findings, [&](const inspect::PlacedFinding& placed) {
            return placed.finding.rule == fault.rule && placed.finding.field.find(fault.field) != std::string::npos &&
                   placed.packet;
        })) << describe(report);
    }
}

class PlantedFaults : public testing::TestWithParam<std::string> {};

TEST_P(PlantedFaults, AreEachFound) {
    expectEachIsFound(GetParam(), "tests/check/draw.shader_test", LaunchKind::Draw, kDrawFaults);
    if (GetParam() != "rv770")
        expectEachIsFound(GetParam(), "tests/check/dispatch.shader_test", LaunchKind::Dispatch, kDispatchFaults);
}

TEST_P(PlantedFaults, AtRandomNeverStopTheCheck) {
    Recording recording(GetParam(), shaderRunner(sourcePath("tests/check/draw.shader_test")));
    std::mt19937 random(5);
    int noticed = 0;
    for (int round = 0; round < 40; ++round) {
        Stream stream(recording, LaunchKind::Draw);
        for (int flip = 0; flip < 8; ++flip) stream.words[random() % stream.launch] ^= 1U << random() % 32;
        noticed += !stream.check().findings.empty();
    }
    EXPECT_GT(noticed, 10);
}

INSTANTIATE_TEST_SUITE_P(Check, PlantedFaults, testing::ValuesIn(kVirtualChipNames),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace gpuscope::test
