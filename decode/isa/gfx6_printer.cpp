// Field positions are from the chapter "Microcode formats" of the Sea Islands ISA manual.
#include "decode/isa/gfx6_printer.h"

#include <fmt/core.h>

#include <bit>

#include "decode/isa/gcn_decoder.h"
#include "decode/isa/gfx6_line.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using enum GcnEncoding;
using Line = Gfx6Line;

std::string hex(uint32_t value) { return fmt::format("{:#x}", value); }

void printScalarAlu(Line& line, GcnEncoding encoding, uint32_t number) {
    const Gfx6Opcode* opcode = line.begin(encoding, number);
    if (!opcode) return;
    line.scalarRegister(line.field(16, 7), opcode->widths[0]);
    line.source(line.field(0, 8), opcode->widths[1]);
    line.source(line.field(8, 8), opcode->widths[2]);
}

std::string hardwareRegister(uint32_t value) {
    constexpr const char* kNames[] = {"MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"};
    const uint32_t id = bits(value, 0, 6);
    const std::string name = id - 1 < std::size(kNames) ? fmt::format("HW_REG_{}", kNames[id - 1]) : std::to_string(id);
    if (value >> 6 == 31 << 5) return fmt::format("hwreg({})", name);
    return fmt::format("hwreg({}, {}, {})", name, bits(value, 6, 5), bits(value, 11, 5) + 1);
}

void printSopk(Line& line) {
    const Gfx6Opcode* opcode = line.begin(Sopk, line.field(23, 5));
    if (!opcode) return;
    const uint32_t value = line.field(0, 16);
    const bool sets = opcode->name.starts_with("s_setreg");
    if (sets) line.operand(hardwareRegister(value));
    line.source(text::contains(opcode->name, "imm32") ? Line::kLiteral : line.field(16, 7), opcode->widths[0]);
    if (!sets) line.operand(opcode->name == "s_getreg_b32" ? hardwareRegister(value) : hex(value));
}

void printWait(Line& line, uint32_t value) {
    const struct {
        const char* name;
        uint32_t count, most;
    } counters[] = {{"vm", bits(value, 0, 4), 15}, {"exp", bits(value, 4, 3), 7}, {"lgkm", bits(value, 8, 4), 15}};
    const bool waitsForNothing = (value & 0xf7f) == 0xf7f;
    for (const auto& [name, count, most] : counters)
        if (count != most || waitsForNothing) line.append(fmt::format("{}cnt({})", name, count));
}

std::string message(uint32_t value) {
    constexpr const char* kOperations[] = {"NOP", "CUT", "EMIT", "EMIT_CUT"};
    const uint32_t operation = bits(value, 4, 2);
    if (value == 1) return "sendmsg(MSG_INTERRUPT)";
    if (value == 3) return "sendmsg(MSG_GS_DONE, GS_OP_NOP)";
    if ((value & ~0x331u) != 2 || operation == 0) return std::to_string(value);
    return fmt::format("sendmsg(MSG_GS{}, GS_OP_{}, {})", value & 1 ? "_DONE" : "", kOperations[operation], value >> 8);
}

void printSopp(Line& line) {
    const Gfx6Opcode* opcode = line.begin(Sopp, line.field(16, 7));
    if (!opcode || !opcode->widths[1]) return;
    const uint32_t value = line.field(0, 16);
    if (opcode->name == "s_waitcnt") return printWait(line, value);
    line.operand(opcode->name.starts_with("s_sendmsg") ? message(value) : std::to_string(value));
}

void printSmrd(Line& line) {
    const Gfx6Opcode* opcode = line.begin(Smrd, line.field(22, 5));
    if (!opcode) return;
    line.scalarRegister(line.field(15, 7), opcode->widths[0]);
    if (!opcode->widths[1]) return;
    line.scalarRegister(line.field(9, 6) * 2, opcode->widths[1]);
    const uint32_t offset = line.field(0, 8);
    if (line.field(8, 1)) return line.operand(hex(offset));
    if (offset == Line::kLiteral && line.generation() == Generation::Gfx7) return line.source(offset, 1);
    line.scalarRegister(offset, 1);
}

bool writesCarry(std::string_view name) {
    return text::startsWithAny(
        name, {"v_add_i", "v_sub_i", "v_subrev_i", "v_addc", "v_subb", "v_div_scale", "v_mad_u64", "v_mad_i64"});
}

bool readsMask(std::string_view name) { return text::startsWithAny(name, {"v_cndmask", "v_addc", "v_subb"}); }

// These have one encoding, and so no suffix.
bool isShortOnly(const Gfx6Opcode* opcode) {
    return opcode && text::startsWithAny(opcode->name, {"v_read", "v_writelane", "v_madmk", "v_madak"});
}

void printShortVector(Line& line, GcnEncoding encoding, uint32_t number) {
    const Gfx6Opcode* opcode = findGfx6Opcode(line.generation(), encoding, number);
    if (!line.begin(encoding, number, isShortOnly(opcode) || (opcode && !opcode->widths[0]) ? "" : "_e32")) return;
    const std::string_view name = opcode->name;
    if (encoding == Vopc || name.starts_with("v_read")) {
        line.scalarRegister(encoding == Vopc ? Line::kVcc : line.field(17, 8), opcode->widths[0]);
    } else {
        line.vgpr(line.field(17, 8), opcode->widths[0]);
    }
    if (writesCarry(name)) line.source(Line::kVcc, 2);
    line.source(line.field(0, 9), opcode->widths[1]);
    if (name == "v_madmk_f32") line.source(Line::kLiteral, 1);
    line.source(line.field(9, 8) + (name.ends_with("lane_b32") ? 0 : Line::kFirstVgpr), opcode->widths[2]);
    if (name == "v_madak_f32") line.source(Line::kLiteral, 1);
    if (readsMask(name)) line.source(Line::kVcc, 2);
}

void printVop3(Line& line) {
    constexpr const char* kOutputModifiers[] = {"", "mul:2", "mul:4", "div:2"};
    const uint32_t number = line.field(17, 9);
    const GcnEncoding encoding = number < 256 ? Vopc : number < 320 ? Vop2 : number < 384 ? Vop3 : Vop1;
    const uint32_t base = encoding == Vop2 ? 256 : encoding == Vop1 ? 384 : 0;
    const Gfx6Opcode* opcode = line.begin(encoding, number - base, encoding == Vop3 ? "" : "_e64");
    if (!opcode || isShortOnly(opcode)) return line.reject();
    line.forbidLiteral();
    if (encoding == Vopc) {
        line.scalarRegister(line.field(0, 8), 2);
    } else {
        line.vgpr(line.field(0, 8), opcode->widths[0]);
    }
    // VOP3b has its scalar destination where VOP3a has ABS and CLAMP.
    const bool carries = writesCarry(opcode->name);
    if (carries) line.scalarRegister(line.field(8, 7), 2);
    for (unsigned i = 0; i < 3; ++i) {
        const unsigned width = i == 2 && readsMask(opcode->name) ? 2 : opcode->widths[i + 1];
        line.source(line.field(32 + 9 * i, 9), width, line.field(61 + i, 1), !carries && line.field(8 + i, 1));
    }
    if (!carries) line.flag("clamp", 11);
    if (const uint32_t scale = line.field(59, 2)) line.append(kOutputModifiers[scale]);
}

void printVintrp(Line& line) {
    constexpr const char* kParameters[] = {"p10", "p20", "p0"};
    const uint32_t number = line.field(16, 2);
    if (!line.begin(Vintrp, number)) return;
    line.vgpr(line.field(18, 8), 1);
    const uint32_t source = line.field(0, 8);
    if (number != 2) {
        line.vgpr(source, 1);
    } else {
        source < std::size(kParameters) ? line.operand(kParameters[source]) : line.reject();
    }
    line.operand(fmt::format("attr{}.{}", line.field(10, 6), "xyzw"[line.field(8, 2)]));
}

void printDs(Line& line) {
    constexpr unsigned kFields[] = {56, 32, 40, 48};
    const Gfx6Opcode* opcode = line.begin(Ds, line.field(18, 8));
    if (!opcode) return;
    for (size_t i = 0; i < 4; ++i) line.vgpr(line.field(kFields[i], 8), opcode->widths[i]);
    if (text::containsAny(opcode->name, {"read2", "write2", "xchg2"})) {
        line.number("offset0", line.field(0, 8));
        line.number("offset1", line.field(8, 8));
    } else if (opcode->name == "ds_swizzle_b32" && line.field(8, 8) == 0x80) {
        line.append(fmt::format("offset:swizzle(QUAD_PERM,{},{},{},{})", line.field(0, 2), line.field(2, 2),
                                line.field(4, 2), line.field(6, 2)));
    } else {
        line.number("offset", line.field(0, 16));
    }
    line.flag("gds", 17);
}

void printBufferFormat(Line& line) {
    constexpr const char* kData[] = {"INVALID",     "8",        "16",          "8_8",        "32",      "16_16",
                                     "10_11_11",    "11_11_10", "10_10_10_2",  "2_10_10_10", "8_8_8_8", "32_32",
                                     "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
    constexpr const char* kNumber[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SNORM_OGL", "FLOAT"};
    const uint32_t data = line.field(19, 4);
    const uint32_t number = line.field(23, 3);
    std::string parts = data == 1 ? "" : fmt::format("BUF_DATA_FORMAT_{}", kData[data]);
    if (number != 0) parts += fmt::format("{}BUF_NUM_FORMAT_{}", parts.empty() ? "" : ",", kNumber[number]);
    if (!parts.empty()) line.append(fmt::format("format:[{}]", parts));
}

void printBuffer(Line& line, GcnEncoding encoding) {
    const Gfx6Opcode* opcode = line.begin(encoding, encoding == Mtbuf ? line.field(16, 3) : line.field(18, 7));
    const uint32_t data = line.field(40, 8);
    if (!opcode || !opcode->widths[0]) return;
    line.forbidLiteral();
    const bool toLds = encoding == Mubuf && line.field(16, 1);
    if (!toLds) line.vgpr(data, opcode->widths[0] + line.field(55, 1));
    const unsigned addressWidth = line.field(15, 1) ? 2 : line.field(12, 1) + line.field(13, 1);
    addressWidth ? line.vgpr(line.field(32, 8), addressWidth) : line.operand("off");
    line.scalarRegister(line.field(48, 5) * 4, 4);
    line.source(line.field(56, 8), 1);
    if (encoding == Mtbuf) printBufferFormat(line);
    line.flag("idxen", 13);
    line.flag("offen", 12);
    line.flag("addr64", 15);
    line.number("offset", line.field(0, 12));
    line.flag("glc", 14);
    line.flag("slc", 54);
    if (toLds) line.append("lds");
    line.flag("tfe", 55);
}

void printFlat(Line& line) {
    const Gfx6Opcode* opcode = line.begin(Flat, line.field(18, 7));
    if (!opcode) return;
    const bool loads = opcode->name.starts_with("flat_load");
    const bool returns = loads || (opcode->name.starts_with("flat_atomic") && line.field(16, 1));
    if (returns) line.vgpr(line.field(56, 8), opcode->widths[0] / (text::contains(opcode->name, "cmpswap") ? 2 : 1));
    line.vgpr(line.field(32, 8), 2);
    if (!loads) line.vgpr(line.field(40, 8), opcode->widths[0]);
    line.flag("glc", 16);
    line.flag("slc", 17);
}

void printMimg(Line& line) {
    const Gfx6Opcode* opcode = line.begin(Mimg, line.field(18, 7));
    if (!opcode) return;
    const uint32_t mask = line.field(8, 4);
    const unsigned channels = text::contains(opcode->name, "gather4") ? 4 : std::max(1, std::popcount(mask));
    line.vgpr(line.field(40, 8), channels + line.field(16, 1));
    line.vgpr(line.field(32, 8), imageAddressLength(opcode->name, false).least);
    line.scalarRegister(line.field(48, 5) * 4, 8);
    if (line.field(18, 7) >= 32) line.scalarRegister(line.field(53, 5) * 4, 4);
    if (mask != 0) line.append("dmask:" + hex(mask));
    for (const auto& [name, bit] :
         {std::pair{"unorm", 12u}, {"glc", 13}, {"slc", 25}, {"r128", 15}, {"tfe", 16}, {"lwe", 17}, {"da", 14}})
        line.flag(name, bit);
}

void printExport(Line& line) {
    const uint32_t target = line.field(4, 6);
    if (target == 10 || target == 11 || (target >= 16 && target < 32)) return line.reject();
    line.append("exp");
    line.append(target < 8    ? fmt::format("mrt{}", target)
                : target < 10 ? (target == 8 ? "mrtz" : "null")
                : target < 16 ? fmt::format("pos{}", target - 12)
                              : fmt::format("param{}", target - 32));
    for (unsigned i = 0; i < 4; ++i) {
        const uint32_t source = line.field(32 + 8 * (line.field(10, 1) ? i / 2 : i), 8);
        line.field(i, 1) ? line.vgpr(source, 1) : line.operand("off");
    }
    line.flag("done", 11);
    line.flag("compr", 10);
    line.flag("vm", 12);
}

}  // namespace

size_t printGfx6(Generation generation, std::span<const uint32_t> words, std::string& text) {
    Line line(generation, words, text);
    switch (const GcnEncoding encoding = gcnEncoding(generation, words[0])) {
    case Sop1: printScalarAlu(line, encoding, line.field(8, 8)); break;
    case Sop2: printScalarAlu(line, encoding, line.field(23, 7)); break;
    case Sopc: printScalarAlu(line, encoding, line.field(16, 7)); break;
    case Sopk: printSopk(line); break;
    case Sopp: printSopp(line); break;
    case Smrd: printSmrd(line); break;
    case Vop1: printShortVector(line, encoding, line.field(9, 8)); break;
    case Vop2: printShortVector(line, encoding, line.field(25, 6)); break;
    case Vopc: printShortVector(line, encoding, line.field(17, 8)); break;
    case Vop3: printVop3(line); break;
    case Vintrp: printVintrp(line); break;
    case Ds: printDs(line); break;
    case Flat: printFlat(line); break;
    case Mubuf:
    case Mtbuf: printBuffer(line, encoding); break;
    case Mimg: printMimg(line); break;
    case Exp: printExport(line); break;
    default: line.reject();
    }
    return line.length();
}

}  // namespace gpuscope::decode
