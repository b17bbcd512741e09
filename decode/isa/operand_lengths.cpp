// Before gfx10 an image instruction names only the first register of its address, and the descriptor decides how many
// follow. A relative move names only the first of its array. Both lengths are inferred from what the code has prepared.
#include <array>

#include "decode/isa/gcn_decoder.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

enum class Content : uint8_t { Nothing, Consumed, Waiting };
using Contents = std::array<Content, 256>;

void extend(Operand& operand, OperandLength length, const Contents& contents) {
    unsigned count = length.least;
    for (unsigned i = count; i < length.most && operand.index + i < contents.size(); ++i) {
        const Content content = contents[operand.index + i];
        if (content == Content::Nothing) break;
        if (content == Content::Waiting || i < length.likely) count = i + 1;
    }
    operand.count = uint8_t(std::min<size_t>(count, contents.size() - operand.index));
    operand.inferred = true;
}

// `indexMode` is the operand list of the s_set_gpr_idx_on that is in force.
void markRelative(Instruction& instruction, std::string_view indexMode) {
    constexpr std::string_view kOperandNames[] = {"DST", "SRC0", "SRC1", "SRC2"};
    const std::string_view name = instruction.opcode->name;
    if (name == "v_movreld_b32") indexMode = "DST";
    if (name == "v_movrels_b32") indexMode = "SRC0";
    if (name == "v_movrelsd_b32") indexMode = "DST,SRC0";
    for (size_t i = 0; !indexMode.empty() && i < std::min<size_t>(4, instruction.operands.size()); ++i) {
        Operand& operand = instruction.operands[i];
        operand.relative = operand.kind == OperandKind::Vector && text::contains(indexMode, kOperandNames[i]);
        operand.partial |= operand.relative && operand.written;
    }
}

void track(const Instruction& instruction, Contents& contents) {
    for (const bool writes : {false, true}) {
        for (const Operand& operand : instruction.operands) {
            if (operand.kind != OperandKind::Vector || operand.inferred) continue;
            if (writes ? operand.written : operand.read)
                std::fill_n(&contents[operand.index], operand.count, writes ? Content::Waiting : Content::Consumed);
        }
    }
}

}  // namespace

// The ISA manual's table "Image opcodes with sampler": what each part of the name adds to one to three coordinates.
OperandLength imageAddressLength(std::string_view opcode, bool isArray) {
    if (opcode == "image_get_resinfo") return {1, 1, 1};
    unsigned extras = 0;
    unsigned gradients = 0;
    for (std::string_view part : text::split(opcode, '_')) {
        extras += text::isAnyOf(part, {"o", "b", "c", "l", "cl", "mip"});
        if (part == "d" || part == "cd") gradients = 2;
    }
    const bool mayHaveSampleIndex = isArray && extras == 0 && !text::containsAny(opcode, {"sample", "gather"});
    return {extras + gradients + 1 + isArray, extras + 2 * gradients + 2 + isArray,
            extras + 3 * gradients + 3 + mayHaveSampleIndex};
}

void inferOperandLengths(Program& program) {
    constexpr unsigned kLongestArray = 32;                                       // LLVM's widest register class.
    Contents contents{Content::Consumed, Content::Consumed, Content::Consumed};  // Work-item ids or other inputs.
    std::string_view indexMode;
    bool inOtherLanes = false;
    for (Instruction& instruction : program.instructions) {
        const Opcode& opcode = *instruction.opcode;
        if (opcode.type == InstructionClass::Control && opcode.name.starts_with("s_set_gpr_idx_o")) {
            indexMode = text::after(instruction.text, "gpr_idx(");
        } else if (opcode.type == InstructionClass::VectorAlu && (opcode.readsM0 || !indexMode.empty())) {
            markRelative(instruction, indexMode);
            for (Operand& operand : instruction.operands)
                if (operand.relative) extend(operand, {1, 1, kLongestArray}, contents);
        } else if (opcode.type == InstructionClass::Image && program.generation < Generation::Gfx10 &&
                   !instruction.modifier("a16")) {
            extend(instruction.operands[1], imageAddressLength(opcode.name, instruction.modifier("da").has_value()),
                   contents);
        } else if (opcode.space == AddressSpace::Lds && opcode.name.ends_with("_gs_reg_rtn")) {
            // LLVM prints a pair, but the first eight registers return one word (RDNA3 manual, DS_ADD_GS_REG_RTN).
            constexpr int64_t kIsWideRegister = 8 << 2;
            if (!(instruction.numericModifier("offset") & kIsWideRegister)) instruction.operands[0].count = 1;
        }
        // Between two inversions of EXEC, a move fills in the inactive lanes of a value that the others keep.
        if (opcode.type == InstructionClass::ScalarAlu && instruction.writesScalar(sgpr::kExec))
            inOtherLanes = !inOtherLanes && opcode.name.starts_with("s_not_b");
        if (inOtherLanes && opcode.name == "v_mov_b32") instruction.operands[0].partial = true;
        track(instruction, contents);
    }
}

}  // namespace gpuscope::decode
