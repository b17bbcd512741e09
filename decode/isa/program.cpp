#include "decode/isa/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <stdexcept>
#include <thread>

#include "decode/isa/pattern_cache.h"
#include "decode/isa/vliw_decoder.h"

namespace gpuscope::decode {
namespace {

Program emptyProgram(const Chip& chip, uint32_t waveSize) {
    if (waveSize != 64 && (waveSize != 32 || chip.generation < Generation::Gfx10))
        throw std::runtime_error(fmt::format("{} has no waves of {} lanes", chip.name, waveSize));
    return {.generation = chip.generation, .waveSize = waveSize};
}

size_t endWord(const Instruction& instruction) { return (instruction.offset + instruction.size) / 4; }

std::vector<Instruction> decodeRange(const Chip& chip, const Program& program, size_t begin, size_t end) {
    PatternCache cache(chip, program.waveSize, end - begin);
    std::vector<Instruction> decoded;
    decoded.reserve(begin == 0 ? program.words.size() : end - begin);
    for (size_t at = begin; at < end; at = endWord(decoded.back())) cache.append(program.words, at, decoded);
    return decoded;
}

// Each thread starts at a guess, which may be the middle of an instruction. Decoding from the true boundary meets its
// results again within a few words.
void decodeInParallel(const Chip& chip, Program& program) {
    constexpr size_t kLeastWordsPerThread = 1 << 14;
    const size_t size = program.words.size();
    const size_t threads =
        std::max<size_t>(1, std::min<size_t>(size / kLeastWordsPerThread, std::thread::hardware_concurrency()));
    std::vector<std::future<std::vector<Instruction>>> others;
    for (size_t i = 1; i < threads; ++i) {
        others.push_back(std::async(std::launch::async, decodeRange, std::cref(chip), std::cref(program),
                                    size * i / threads, size * (i + 1) / threads));
    }
    std::vector<Instruction>& all = program.instructions;
    all = decodeRange(chip, program, 0, size / threads);
    for (auto& other : others) {
        GcnDecoder decoder(chip, program.waveSize);
        for (Instruction& instruction : other.get()) {
            while (endWord(all.back()) < instruction.offset / 4)
                all.push_back(decoder.decode(program.words, endWord(all.back())));
            if (endWord(all.back()) == instruction.offset / 4) all.push_back(std::move(instruction));
        }
        while (&other == &others.back() && endWord(all.back()) < size)
            all.push_back(decoder.decode(program.words, endWord(all.back())));
    }
}

void linkGcnBranches(Program& program) {
    std::vector<Instruction>& all = program.instructions;
    for (size_t i = 0; i < all.size(); ++i) {
        const std::optional<int64_t> destination = gcnBranchDestination(program, i);
        if (!destination) continue;
        const auto target = std::ranges::lower_bound(all, *destination, {}, &Instruction::offset);
        if (target == all.end() || target->offset != *destination) continue;
        target->labelled = true;
        Instruction& branch = all[i];
        branch.target = uint32_t(target - all.begin());
        for (Operand& operand : branch.operands) {
            if (operand.kind != OperandKind::Integer) continue;
            const std::string label = labelOf(*target);
            branch.text.replace(operand.textBegin, operand.textLength, label);
            operand.textLength = uint8_t(label.size());
        }
    }
}

// Grows `words` to `count`, or as near as memory is known.
bool readWords(const GpuMemory& memory, GpuAddress address, size_t count, std::vector<uint32_t>& words) {
    const size_t have = words.size();
    count = std::min(count, kMaxCodeBytes / 4);
    if (count <= have) return false;
    words.resize(count);
    words.resize(have + memory.read(address + have * 4, std::as_writable_bytes(std::span(words).subspan(have))) / 4);
    return words.size() > have;
}

void decodeReachableGcn(const Chip& chip, const GpuMemory& memory, GpuAddress address, Program& program) {
    // Compilers put no data in the way of control flow, so this much of it means that the address is not code.
    constexpr size_t kMostDataWords = 64;
    GcnDecoder decoder(chip, program.waveSize);
    bool more = true;
    int64_t furthestTarget = 0;
    size_t dataWords = 0;
    program.truncated = true;
    for (size_t at = 0; program.truncated && dataWords < kMostDataWords;) {
        if (more && at + kLongestGcnInstruction > program.words.size())
            more = readWords(memory, address, 2 * at + 256, program.words);
        if (at >= program.words.size()) break;
        const Instruction& last = program.instructions.emplace_back(decoder.decode(program.words, at));
        at = endWord(last);
        dataWords += last.opcode == &dataOpcode() || program.wordsOf(last)[0] == 0;
        furthestTarget =
            std::max(furthestTarget, gcnBranchDestination(program, program.instructions.size() - 1).value_or(0));
        if ((last.flow == Flow::End || last.flow == Flow::Jump) && furthestTarget <= last.offset)
            program.truncated = false;
    }
    program.words.resize(program.instructions.empty() ? 0 : endWord(program.instructions.back()));
}

}  // namespace

Program disassemble(const Chip& chip, std::span<const uint32_t> words, uint32_t waveSize) {
    if (words.size_bytes() > kMaxCodeBytes)
        throw std::runtime_error(fmt::format("the code is larger than the limit of {} MiB", kMaxCodeBytes >> 20));
    Program program = emptyProgram(chip, waveSize);
    program.words.assign(words.begin(), words.end());
    if (program.isVliw()) {
        decodeVliw(program);
        return program;
    }
    decodeInParallel(chip, program);
    linkGcnBranches(program);
    inferOperandLengths(program);
    return program;
}

Program disassemble(const Chip& chip, const GpuMemory& memory, GpuAddress address, uint32_t waveSize) {
    Program program = emptyProgram(chip, waveSize);
    if (program.isVliw()) {
        VliwExtent extent;
        while (readWords(memory, address, 2 * program.words.size() + 256, program.words)) {
            extent = measureVliw(chip.generation, program.words);
            if (extent.complete || extent.words + 2 <= program.words.size()) break;
        }
        program.truncated = !extent.complete;
        program.words.resize(std::min(program.words.size(), extent.words));
        decodeVliw(program);
        return program;
    }
    decodeReachableGcn(chip, memory, address, program);
    linkGcnBranches(program);
    inferOperandLengths(program);
    return program;
}

std::string labelOf(const Instruction& instruction) { return fmt::format("L_{:04x}", instruction.offset); }

}  // namespace gpuscope::decode
