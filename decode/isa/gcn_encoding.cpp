#include "decode/isa/gcn_encoding.h"

namespace gpuscope::decode {
namespace {

using enum GcnEncoding;
using enum Generation;

struct Row {
    GcnEncoding encoding;
    std::string_view name;
    uint32_t prefix;
    uint32_t prefixBits;
    Generation first = Gfx6;
    Generation last = Gfx11;
};

// "Microcode formats" in each ISA manual. The first match wins.
constexpr Row kRows[] = {
    {Vopc, "VOPC", 0b0111110, 7},
    {Vop1, "VOP1", 0b0111111, 7},
    {Vop2, "VOP2", 0b0, 1},
    {Sop1, "SOP1", 0b101111101, 9},
    {Sopc, "SOPC", 0b101111110, 9},
    {Sopp, "SOPP", 0b101111111, 9},
    {Sopk, "SOPK", 0b1011, 4},
    {Sop2, "SOP2", 0b10, 2},
    {Vop3p, "VOP3P", 0b110100111, 9, Gfx9, Gfx9},
    {Vop3, "VOP3", 0b110100, 6, Gfx6, Gfx9},
    {Vop3, "VOP3", 0b110101, 6, Gfx10},
    {Vop3p, "VOP3P", 0b11001100, 8, Gfx10},
    {Vopd, "VOPD", 0b110010, 6, Gfx11},
    {Smrd, "SMRD", 0b11000, 5, Gfx6, Gfx7},
    {Smem, "SMEM", 0b110000, 6, Gfx8, Gfx9},
    {Smem, "SMEM", 0b111101, 6, Gfx10},
    {Vintrp, "VINTRP", 0b110101, 6, Gfx8, Gfx9},
    {Vintrp, "VINTRP", 0b110010, 6, Gfx6, Gfx10_3},
    {Vinterp, "VINTERP", 0b11001101, 8, Gfx11},
    {Ldsdir, "LDSDIR", 0b11001110, 8, Gfx11},
    {Ds, "DS", 0b110110, 6},
    {Flat, "FLAT", 0b110111, 6, Gfx7},
    {Mubuf, "MUBUF", 0b111000, 6},
    {Mtbuf, "MTBUF", 0b111010, 6},
    {Mimg, "MIMG", 0b111100, 6},
    {Exp, "EXP", 0b110001, 6, Gfx8, Gfx9},
    {Exp, "EXP", 0b111110, 6},
};

}  // namespace

GcnEncoding gcnEncoding(Generation generation, uint32_t firstWord) {
    for (const Row& row : kRows)
        if (firstWord >> (32 - row.prefixBits) == row.prefix && generation >= row.first && generation <= row.last)
            return row.encoding;
    return Invalid;
}

std::string_view nameOf(GcnEncoding encoding) {
    for (const Row& row : kRows)
        if (row.encoding == encoding) return row.name;
    return "";
}

}  // namespace gpuscope::decode
