#include "decode/analysis/cost.h"

#include <algorithm>
#include <numeric>

#include "decode/analysis/memory_operands.h"
#include "decode/text.h"

namespace gpuscope::decode {

using namespace text;

void Cost::add(const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    instructions += opcode.type != InstructionClass::Data;
    bytes += instruction.size;
    ++byClass[size_t(opcode.type)];
    if (opcode.memory != MemoryOperation::None) ++accesses[{opcode.memory, opcode.space, accessBytes(instruction)}];
    conversions += convertsOrPacks(instruction);
    if (!instruction.slot) return;
    bundles += !instruction.bundledWithNext;
    ++bySlot[std::string_view("xyzwt").find(instruction.slot)];
}

uint32_t Cost::laneAccesses(MemoryOperation operation) const {
    uint32_t total = 0;
    for (const auto& [kind, number] : accesses)
        if (kind.operation == operation && kind.space != AddressSpace::Constant) total += number;
    return total;
}

double Cost::slotUse(Generation generation) const {
    const double slots = generation == Generation::Cayman ? 4 : 5;
    return bundles ? std::accumulate(bySlot.begin(), bySlot.end(), 0.0) / (bundles * slots) : 0;
}

Cost costOf(const Program& program) {
    Cost cost;
    for (const Instruction& instruction : program.instructions) cost.add(instruction);
    return cost;
}

bool convertsOrPacks(const Instruction& instruction) {
    if (instruction.opcode->type != InstructionClass::VectorAlu) return false;
    const std::string_view name = instruction.opcode->name;
    if (containsAny(name,
                    {"_cvt_", "_bfe_", "_bfi_", "_perm_", "alignbyte", "_pack_", "_TO_", "UBYTE", "BFE_", "BFI_"}))
        return true;
    // Shifts and masks count only when they move whole bytes.
    const bool shifts = containsAny(name, {"_lsh", "_ashr", "LSH", "ASHR"}) && !containsAny(name, {"add", "64"});
    const bool masks = containsAny(name, {"_and_", "AND_INT"});
    if (name == "v_or_b32" && contains(instruction.text, "_sel:")) return true;
    return (shifts || masks) && std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
               const uint32_t value = operand.kind == OperandKind::Integer ? operand.value : 0;
               if (shifts) return value == 8 || value == 16 || value == 24;
               return value == 0xff || value == 0xff00 || value == 0xffff || value == 0xff0000 || value == 0xffff0000;
           });
}

}  // namespace gpuscope::decode
