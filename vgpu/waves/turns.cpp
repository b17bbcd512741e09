#include "vgpu/waves/turns.h"

#include "vgpu/waves/observer.h"

namespace gpuscope::vgpu {
namespace {

// Waves take turns this long, so one that spins on another's store lets it happen.
constexpr uint64_t kTurnInstructions = 1 << 14;

// M0 holds the distance, and in bits 12 to 15 which operands take it.
void runIndexed(Wave& wave, Step step) {
    const uint32_t distance = wave.m0() & 0xff, operands = wave.m0() >> 12;
    for (size_t i = 0; i < step.sources.size(); ++i) {
        if (operands >> i & 1) moveRelative(step.sources[i], distance, false);
    }
    if (operands & 8) moveRelative(step.result, distance, true);
    step.run(wave, step);
}

// After a throw, the wave's PC is at the instruction that failed.
inline void runSteps(Wave& wave, std::span<const Step> steps) {
    for (const Step& step : steps) {
        try {
            (wave.indexesVgprs && step.isVectorAlu) ? runIndexed(wave, step) : step.run(wave, step);
        } catch (...) {
            wave.pc = step.address;
            throw;
        }
    }
}

const Block& nextBlock(const Wave& wave, Code& code) {
    return wave.block ? code.blockAt(wave.pc, wave.block) : code.entryAt(wave.pc);
}

}  // namespace

void runInstruction(Wave& wave, Code& code) {
    if (!wave.block || wave.inBlock == wave.block->instructions.size()) {
        wave.block = &nextBlock(wave, code);
        wave.inBlock = 0;
    }
    const Block::Entry& entry = wave.block->instructions[wave.inBlock];
    if (wave.observer) wave.observer->instructionStarts(wave, entry.instruction);
    wave.pc += entry.instruction.size;
    runSteps(wave, std::span(wave.block->steps).subspan(entry.firstStep, entry.stepCount));
    ++wave.inBlock;
}

uint64_t takeTurn(Wave& wave, Code& code) {
    uint64_t count = 0;
    const auto goesOn = [&] { return wave.status == WaveStatus::Running && count < kTurnInstructions; };
    for (; goesOn() && (wave.observer || (wave.block && wave.inBlock < wave.block->instructions.size())); ++count)
        runInstruction(wave, code);
    while (goesOn()) {
        const Block& block = nextBlock(wave, code);
        wave.block = &block;
        wave.inBlock = block.instructions.size();
        wave.pc = block.end;
        runSteps(wave, block.steps);
        count += wave.inBlock;
    }
    return count;
}

}  // namespace gpuscope::vgpu
