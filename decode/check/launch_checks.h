// Whether the hardware can start the waves that a draw's or a dispatch's registers ask for.
#pragma once

#include "decode/check/finding.h"
#include "decode/packets/hardware_draw.h"

namespace gpuscope::decode {

// `stateIsWhole` is false for a dump, whose unknown registers may have been set before it begins.
void checkLaunches(const Chip& chip, const HardwareDraw& draw, bool stateIsWhole, Findings& findings);

// The register that declares a launch's GPRs, and the one that has its code's address.
std::string resourceRegister(Generation generation, HardwareStage stage);
std::string codeRegister(Generation generation, HardwareStage stage);

}  // namespace gpuscope::decode
