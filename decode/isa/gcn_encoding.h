// Tells a GCN or RDNA instruction's encoding from the top bits of its first word.
#pragma once

#include "decode/chips/chip.h"

namespace gpuscope::decode {

enum class GcnEncoding : uint8_t {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smrd,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Vintrp,
    Vinterp,
    Ldsdir,
    Ds,
    Flat,
    Mubuf,
    Mtbuf,
    Mimg,
    Exp,
    Invalid,
};

GcnEncoding gcnEncoding(Generation generation, uint32_t firstWord);
std::string_view nameOf(GcnEncoding encoding);

}  // namespace gpuscope::decode
