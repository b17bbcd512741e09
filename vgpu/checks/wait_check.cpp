// "Data dependency resolution" in the ISA manuals. Vector memory and LDS each complete in order, so a count of N leaves
// only their last N. Scalar loads come back in any order, and only a count of 0 says that one is done.
#include "vgpu/checks/wait_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/isa/bits.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;
using decode::InstructionClass;
using decode::Operand;
using decode::OperandKind;

size_t slotOf(const Operand& operand) {
    return operand.index + (operand.kind == OperandKind::Scalar ? kVgprCount + kSpareRegisters : 0);
}

}  // namespace

void WaitCheck::startGroup(size_t waves) {
    waves_.resize(std::max(waves, waves_.size()));
    for (Counters& counters : waves_) counters.done = counters.issued;
}

void WaitCheck::wait(uint32_t word, Counters& counters) const {
    const auto leave = [&](Queue queue, uint64_t count) {
        const uint64_t issued = counters.issued[queue];
        counters.done[queue] = std::max(counters.done[queue], issued - std::min(issued, count));
    };
    const bool isWide = generation_ >= decode::Generation::Gfx9;
    const uint32_t vmcnt = bits(word, 0, 4) | (isWide ? bits(word, 14, 2) << 4 : 0), lgkmcnt = bits(word, 8, 4);
    leave(VectorMemory, vmcnt);
    leave(Lds, lgkmcnt);
    if (lgkmcnt == 0) leave(ScalarMemory, 0);
}

void WaitCheck::checkReads(const Wave& wave, const decode::Instruction& instruction, const Counters& counters) {
    for (const Operand& operand : instruction.operands) {
        if (!operand.read || !operand.isRegister()) continue;
        // A load into half of a register does not wait for the load into its other half.
        if (operand.written && instruction.opcode->memory == decode::MemoryOperation::Load) continue;
        // The encoding of an image instruction does not say where its address ends.
        const unsigned count = operand.inferred ? 1 : operand.count;
        for (unsigned i = 0; i < count; ++i) {
            const Load& load = counters.loads[slotOf(operand) + i];
            if (load.number <= counters.done[load.queue]) continue;
            const auto lane = uint32_t(std::countr_zero(wave.exec()) % kLanes);
            decode::KernelFinding* finding = findings_.add(
                decode::KernelRule::MissingWait, {wave.pc, wave.number, lane}, Actor{load.address, wave.number, lane});
            if (!finding) return;
            const auto index = uint16_t(operand.index + i);
            finding->problem = fmt::format(
                "it reads {} before its load is done; s_waitcnt {}({}) would wait for that",
                operand.kind == OperandKind::Scalar ? decode::scalarRegisterName(index) : fmt::format("v{}", index),
                load.queue == VectorMemory ? "vmcnt" : "lgkmcnt",
                load.queue == ScalarMemory ? 0 : counters.issued[load.queue] - load.number);
            return;
        }
    }
}

void WaitCheck::check(const Wave& wave, const decode::Instruction& instruction) {
    Counters& counters = waves_[wave.number];
    const InstructionClass type = instruction.opcode->type;
    if (type == InstructionClass::Wait) {
        const Block& block = *wave.block;
        if (instruction.opcode->name == "s_waitcnt") wait(block.words[(wave.pc - block.address) / 4], counters);
        return;
    }
    const auto isBusy = [&](Queue queue) { return counters.done[queue] != counters.issued[queue]; };
    if (isBusy(VectorMemory) || isBusy(Lds) || isBusy(ScalarMemory)) checkReads(wave, instruction, counters);

    const bool isVector = type == InstructionClass::VectorMemory || type == InstructionClass::Image;
    if (!isVector && type != InstructionClass::Lds && type != InstructionClass::ScalarMemory) return;
    const Queue queue = isVector ? VectorMemory : type == InstructionClass::Lds ? Lds : ScalarMemory;
    const Load load{++counters.issued[queue], wave.pc, queue};
    // A counter that is full holds the next operation back.
    wait(UINT32_MAX, counters);
    for (const Operand& operand : instruction.operands) {
        if (operand.written && operand.isRegister()) std::fill_n(&counters.loads[slotOf(operand)], operand.count, load);
    }
}

}  // namespace gpuscope::vgpu
