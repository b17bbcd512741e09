// What a stretch of code is made of. These are counts of instructions in the listing, not of executions or cycles.
#pragma once

#include <array>
#include <compare>
#include <map>

#include "decode/isa/program.h"

namespace gpuscope::decode {

struct AccessKind {
    MemoryOperation operation = MemoryOperation::None;
    AddressSpace space = AddressSpace::None;
    uint32_t bytes = 0;  // For one lane; 0 for an image.

    auto operator<=>(const AccessKind&) const = default;
};

struct Cost {
    uint32_t instructions = 0;
    uint32_t bytes = 0;
    std::array<uint32_t, size_t(InstructionClass::Data) + 1> byClass{};
    std::map<AccessKind, uint32_t> accesses;
    uint32_t conversions = 0;  // Vector operations that convert, pack or unpack.
    uint32_t bundles = 0;      // VLIW.
    std::array<uint32_t, 5> bySlot{};

    void add(const Instruction& instruction);
    uint32_t count(InstructionClass type) const { return byClass[size_t(type)]; }
    // Those of lanes: scalar loads of arguments and constants are left out.
    uint32_t laneAccesses(MemoryOperation operation) const;
    // The share of the bundles' slots that are filled, from 0 to 1.
    double slotUse(Generation generation) const;
};

Cost costOf(const Program& program);

bool convertsOrPacks(const Instruction& instruction);

}  // namespace gpuscope::decode
