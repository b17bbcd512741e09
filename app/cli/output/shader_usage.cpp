// A shader's registers, occupancy, cost and advice as text.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/cli/output/shader_output.h"
#include "app/cli/table.h"

namespace gpuscope::cli {
namespace {

using namespace decode;
using inspect::Shader;
using inspect::ShaderUsage;
using std::to_string;

std::string placeOf(const Shader& shader, uint32_t instruction) {
    const SourceRow* row = shader.sourceOf(instruction);
    return offsetsText(shader, std::span(&instruction, 1)) + (row ? fmt::format(" (line {})", row->line) : "");
}

void printRegisters(const Shader& shader, const ShaderUsage& usage) {
    const Allocation& allocation = usage.allocation;
    Table table(
        {"Registers", usage.allocationIsEstimated ? ">Estimated" : ">Allocated", ">Named", ">Live at peak", "Peak at"});
    const auto add = [&](Resource resource, uint32_t allocated, const LiveFile& file) {
        table.add({std::string(nameOf(resource, shader.chip.generation)), allocated ? to_string(allocated) : "fixed",
                   to_string(file.used), to_string(file.peak), file.peak ? placeOf(shader, file.peakInstruction) : ""});
    };
    add(Resource::Vgprs, allocation.vgprs, usage.live.vector);
    if (!shader.program.isVliw()) add(Resource::Sgprs, allocation.sgprs, usage.live.scalar);
    table.print();
    if (usage.allocationIsEstimated) return;
    fmt::print("LDS {} bytes, scratch {} bytes a lane", allocation.ldsBytes,
               allocation.scratchBytesPerWave / allocation.waveSize);
    if (shader.spills) fmt::print(", spilled {} VGPRs and {} SGPRs", shader.spills->vgprs, shader.spills->sgprs);
    fmt::print("\n");
}

// The values at the peak, grouped by the opcode and the source line that made them.
void printPeak(const Shader& shader, const ShaderUsage& usage) {
    constexpr size_t kMostListed = 8;
    struct Cause {
        std::string maker;
        std::vector<uint32_t> writers;
        std::vector<std::string> registers;
    };
    std::vector<Cause> causes;
    for (const LiveValue& value : usage.vectorsAtPeak) {
        const bool isInput = value.writer == kNoInstruction;
        const SourceRow* row = isInput ? nullptr : shader.sourceOf(value.writer);
        const std::string maker = isInput ? "inputs"
                                          : shader.program.instructions[value.writer].opcode->name +
                                                (row ? fmt::format(", line {}", row->line) : "");
        auto cause = std::ranges::find(causes, maker, &Cause::maker);
        if (cause == causes.end()) cause = causes.insert(cause, {maker});
        if (!isInput) cause->writers.push_back(value.writer);
        for (uint16_t index : value.registers) cause->registers.push_back(vectorRegisterName(shader, index));
    }
    std::ranges::stable_sort(causes, std::greater<>{}, [](const Cause& cause) { return cause.registers.size(); });
    Table table({">At the peak", "From", "At", "Registers"});
    for (const Cause& cause : std::span(causes).first(std::min(causes.size(), kMostListed))) {
        const std::span listed = std::span(cause.registers).first(std::min(cause.registers.size(), kMostListed));
        table.add({to_string(cause.registers.size()), cause.maker, offsetsText(shader, cause.writers),
                   fmt::format("{}{}", fmt::join(listed, " "), listed.size() < cause.registers.size() ? " ..." : "")});
    }
    if (causes.size() > kMostListed) table.add({"", fmt::format("and {} more", causes.size() - kMostListed)});
    if (!causes.empty()) fmt::print("\n");
    table.print();
}

void printOccupancy(const Shader& shader, const ShaderUsage& usage) {
    const Occupancy& occupancy = usage.occupancy;
    fmt::print("\nOccupancy: {} of {} waves of {} lanes on a SIMD", occupancy.waves, occupancy.mostWaves,
               usage.allocation.waveSize);
    if (occupancy.limitedBy != Resource::WaveSlots)
        fmt::print(", limited by {}", nameOf(occupancy.limitedBy, shader.chip.generation));
    if (usage.atOtherWaveSize)
        fmt::print("; {} as wave{}", usage.atOtherWaveSize->waves, usage.allocation.waveSize == 32 ? 64 : 32);
    fmt::print("\n");
    Table table({"Resource", ">Used", ">Allows", "For one more wave"});
    for (const ResourceLimit& limit : occupancy.limits) {
        const std::optional<uint32_t> enough = limit.amountForOneMore;
        table.add({std::string(nameOf(limit.resource, shader.chip.generation)), to_string(limit.amount),
                   to_string(limit.waves),
                   enough ? fmt::format("cut {}, to {}", limit.amount - *enough, *enough) : ""});
    }
    table.print();
}

void printCost(const Shader& shader, const ShaderUsage& usage) {
    const Cost& cost = usage.cost;
    fmt::print("\nCode: {} instructions, {} bytes; blocks {}, loops {}\n", cost.instructions, cost.bytes,
               usage.flow.blocks.size(), usage.flow.loops.size());
    std::vector<std::string> mix;
    for (size_t type = 0; type < cost.byClass.size(); ++type)
        if (cost.byClass[type]) mix.push_back(fmt::format("{} {}", cost.byClass[type], nameOf(InstructionClass(type))));
    fmt::print("Mix: {}\n", fmt::join(mix, ", "));
    if (cost.conversions) fmt::print("Conversion and packing: {} of the vector ALU\n", cost.conversions);
    if (cost.bundles) {
        fmt::print("Bundles: {}, with {:.0f}% of their slots filled (x y z w t: {})\n", cost.bundles,
                   100 * cost.slotUse(shader.chip.generation), fmt::join(cost.bySlot, " "));
    }
    Table table({"Access", "Space", ">Bytes", ">Count"});
    for (const auto& [kind, count] : cost.accesses)
        table.add({std::string(nameOf(kind.operation)), std::string(nameOf(kind.space)),
                   kind.bytes ? to_string(kind.bytes) : "", to_string(count)});
    table.print();
}

void printArguments(const Shader& shader, const ShaderUsage& usage) {
    const std::vector<KernelArgument>& list = shader.arguments.list;
    if (list.empty()) return;
    fmt::print("\n");
    Table arguments({"Argument", "Type", "Kind", ">Offset", ">Bytes"});
    for (const KernelArgument& each : list)
        arguments.add(
            {each.name, each.type, std::string(nameOf(each.kind)), to_string(each.offset), to_string(each.size)});
    arguments.print();
    std::map<std::pair<std::string, MemoryOperation>, std::vector<uint32_t>> groups;
    for (const PointerOrigin& origin : usage.pointers)
        groups[{describe(origin, shader.arguments), shader.program.instructions[origin.instruction].opcode->memory}]
            .push_back(origin.instruction);
    Table pointers({"Based on", "Access", ">Count", "At"});
    for (const auto& [key, instructions] : groups)
        pointers.add({key.first, std::string(nameOf(key.second)), to_string(instructions.size()),
                      offsetsText(shader, instructions)});
    if (!groups.empty()) fmt::print("\n");
    pointers.print();
}

}  // namespace

void printAdvice(const Shader& shader, const ShaderUsage& usage) {
    for (const Advice& advice : usage.advice) {
        fmt::print("advice [{}]: {}\n  {}\n", advice.id, advice.finding, advice.remedy);
        std::set<uint32_t> lines;
        for (uint32_t index : advice.instructions)
            if (const SourceRow* row = shader.sourceOf(index)) lines.insert(row->line);
        if (advice.instructions.empty()) continue;
        fmt::print("  At {}{}{}.\n", offsetsText(shader, advice.instructions), lines.empty() ? "" : "; line ",
                   fmt::join(lines, ", "));
    }
}

void printUsage(const Shader& shader, const ShaderUsage& usage) {
    if (shader.program.instructions.empty()) return;
    printRegisters(shader, usage);
    printPeak(shader, usage);
    printOccupancy(shader, usage);
    printCost(shader, usage);
    printArguments(shader, usage);
    for (const inspect::StageUsage& stage : usage.stages) {
        if (!stage.indirectAccesses.empty()) fmt::print("\n");
        printIndirectAccesses(stage.indirectAccesses);
    }
    if (!usage.advice.empty()) fmt::print("\n");
    printAdvice(shader, usage);
}

void printRanges(const Shader& shader, const ShaderUsage& usage) {
    Table table({"Register", "Live"});
    for (const LiveFile* file : {&usage.live.vector, &usage.live.scalar}) {
        for (uint16_t index = 0; index < file->ranges.size(); ++index) {
            std::string text;
            for (const LiveRange& range : file->ranges[index]) {
                text += fmt::format("{:04x}-{:04x} ", shader.program.instructions[range.first].offset,
                                    shader.program.instructions[range.last].offset);
            }
            if (!text.empty())
                table.add(
                    {file == &usage.live.vector ? vectorRegisterName(shader, index) : scalarRegisterName(index), text});
        }
    }
    table.print();
}

}  // namespace gpuscope::cli
