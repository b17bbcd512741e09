#include "decode/analysis/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/align.h"
#include "decode/analysis/access_patterns.h"

namespace gpuscope::decode {
namespace {

using enum Generation;
using List = std::vector<Advice>;

void adviseOnRegisters(const AdviceInput& in, List& list) {
    const ResourceLimit& limit = in.occupancy.limits.front();
    const std::string_view name = nameOf(Resource::Vgprs, in.chip.generation);
    const std::string peak = fmt::format("At most {} are live at once.", in.live.vector.peak);
    std::vector<uint32_t> place(!in.program.instructions.empty(), in.live.vector.peakInstruction);
    if (limit.waves == 1 && limit.amountForOneMore) {
        list.push_back({"many-vgprs",
                        fmt::format("{} {} are more than {}, so a SIMD holds one wave and has nothing to run while it "
                                    "waits for memory. {}",
                                    limit.amount, name, *limit.amountForOneMore, peak),
                        "Give each work-item less to hold: unroll less, use smaller tiles, or split the kernel.",
                        std::move(place)});
        return;
    }
    const bool isOnlyLimit = std::ranges::count_if(in.occupancy.limits, [](const ResourceLimit& each) {
                                 return each.amountForOneMore.has_value();
                             }) == 1;
    if (!limit.amountForOneMore || !isOnlyLimit) return;
    const uint32_t excess = limit.amount - *limit.amountForOneMore;
    // Up to Cayman every GPR is a step, and only the last few waves matter.
    const bool isNear = in.chip.generation < Gfx6
                            ? excess <= 2 && in.occupancy.waves < 8
                            : excess <= std::max(4u, vgprGranule(in.chip, in.allocation.waveSize) / 2);
    if (!isNear) return;
    Allocation fewer = in.allocation;
    fewer.vgprs = *limit.amountForOneMore;
    list.push_back(
        {"vgpr-step",
         fmt::format("{} {} are {} past a step: with {}, a SIMD would hold {} waves and not {}. {}", limit.amount, name,
                     excess, fewer.vgprs, findOccupancy(in.chip, fewer).waves, in.occupancy.waves, peak),
         "Shorten the life of a few values that are live at the peak.", std::move(place)});
}

void adviseOnLoops(const AdviceInput& in, List& list) {
    // Shared by up to four units on GCN, and by a work-group processor on RDNA. AMD gives no size for the VLIW chips.
    constexpr uint32_t kInstructionCacheBytes = 32 * 1024;
    std::vector<bool> holdsLargeLoop(in.flow.loops.size());
    for (size_t i = 0; i < in.flow.loops.size() && in.chip.generation >= Gfx6; ++i) {
        const Loop& loop = in.flow.loops[i];
        if (loop.bytes <= kInstructionCacheBytes) continue;
        if (loop.parent != kNoLoop) holdsLargeLoop[loop.parent] = true;
        if (holdsLargeLoop[i]) continue;
        list.push_back(
            {"large-loop",
             fmt::format("A loop of {} bytes is larger than the instruction cache of {} KB, so it is fetched "
                         "again on each turn.",
                         loop.bytes, kInstructionCacheBytes / 1024),
             "Unroll it less, or split it into loops that each fit.",
             {in.flow.blocks[loop.header].begin}});
    }
}

void adviseOnMultiplies(const AdviceInput& in, List& list) {
    if (in.isGraphics || in.chip.generation < Evergreen) return;  // R700 has no 24-bit multiply.
    const std::vector<uint32_t> found = findIndexMultiplies(in.program);
    if (found.empty()) return;
    const auto inLoops = std::ranges::count_if(found, [&](uint32_t index) { return in.flow.loopDepth(index) > 0; });
    const char* price = in.chip.generation == Evergreen ? "runs only in the t slot"
                        : in.chip.generation == Cayman  ? "fills all four slots"
                                                        : "runs at a quarter of the rate of a 24-bit one";
    list.push_back({"mul24",
                    fmt::format("Addresses are computed with {} full 32-bit {}, {} in loops. Each {}.", found.size(),
                                found.size() == 1 ? "multiply" : "multiplies", inLoops, price),
                    "Where both factors fit 24 bits, use mul24 or mad24, or mask them so that the compiler can see it.",
                    found});
}

void adviseOnAccesses(const AdviceInput& in, List& list) {
    if (in.isGraphics) return;
    for (const SplitAccess& split : findSplitAccesses(in.program, in.flow, in.allocation.scratchBytesPerWave > 0)) {
        const size_t count = split.instructions.size();
        const size_t bytes = count * split.bytesEach;
        list.push_back({"split-access",
                        fmt::format("{} {}s of {} {} cover {} adjacent bytes, which {} wide {} could move.", count,
                                    nameOf(in.program.instructions[split.instructions[0]].opcode->memory),
                                    split.bytesEach, split.bytesEach == 1 ? "byte" : "bytes", bytes, (bytes + 15) / 16,
                                    bytes > 16 ? "ones" : "one"),
                        "Access them through a pointer to an aligned vector type, and mark pointers restrict.",
                        split.instructions});
    }
}

void adviseOnConversions(const AdviceInput& in, List& list) {
    constexpr uint32_t kFewest = 8;
    const uint32_t vector = in.cost.count(InstructionClass::VectorAlu);
    if (in.cost.conversions < kFewest || in.cost.conversions * 4 < vector) return;
    Advice advice{"packing",
                  fmt::format("{} of {} vector operations only convert, pack or unpack.", in.cost.conversions, vector),
                  "Convert once and keep values in one type; or work on packed words, or let an image format convert."};
    for (uint32_t i = 0; i < in.program.instructions.size(); ++i)
        if (convertsOrPacks(in.program.instructions[i])) advice.instructions.push_back(i);
    list.push_back(std::move(advice));
}

void adviseOnPointers(const AdviceInput& in, List& list) {
    std::map<std::string, std::vector<uint32_t>> byBases;
    for (const PointerOrigin& origin : in.pointers)
        if (origin.isAmbiguous()) byBases[describe(origin, in.arguments)].push_back(origin.instruction);
    for (const auto& [bases, instructions] : byBases) {
        list.push_back({"ambiguous-pointer",
                        fmt::format("A pointer is {}, chosen at run time, so the compiler must assume that the access "
                                    "touches any of them.",
                                    bases),
                        "Choose an offset into one buffer, or branch around two accesses.", instructions});
    }
}

void adviseOnSpills(const AdviceInput& in, List& list) {
    const Spills spills = in.spills.value_or(Spills{});
    const uint32_t scratch = in.allocation.scratchBytesPerWave / in.allocation.waveSize;
    if (spills.vgprs || spills.sgprs) {
        list.push_back(
            {"spills",
             fmt::format("The compiler spilled {} VGPRs to scratch memory, and {} SGPRs to VGPR lanes.", spills.vgprs,
                         spills.sgprs),
             "Hold fewer values at once. A smaller required group size also lets the compiler use more VGPRs."});
    }
    if (scratch && !spills.vgprs) {
        list.push_back({"scratch",
                        fmt::format("Each lane keeps {} bytes in scratch, which is as slow as global memory.", scratch),
                        "Index private arrays with constants, make them smaller, or move them to local memory."});
    }
}

void adviseOnLaunch(const AdviceInput& in, List& list) {
    const uint32_t items = in.allocation.groupItems;
    const uint32_t wave = in.allocation.waveSize;
    if (items % wave != 0) {
        const uint64_t lanes = alignUp(uint64_t{items}, wave);
        list.push_back({"group-size",
                        fmt::format("A group of {} work-items takes {} lanes, and leaves {}% of them idle.", items,
                                    lanes, (lanes - items) * 100 / lanes),
                        fmt::format("Make the group size a multiple of {}.", wave)});
    }
    // A unit runs 64 lanes a cycle from GCN on, and 16 before.
    const uint64_t lanes = uint64_t{in.chip.cores.computeUnits} * (in.chip.generation >= Gfx6 ? 64 : 16);
    if (in.launchItems && *in.launchItems < 4 * lanes) {
        list.push_back({"small-launch",
                        fmt::format("{} work-items are under four for each of the {} lanes of {}.", *in.launchItems,
                                    lanes, in.chip.name),
                        fmt::format("Launch at least {}, or join several launches into one.", 4 * lanes)});
    }
}

}  // namespace

std::vector<Advice> findAdvice(const AdviceInput& input) {
    List list;
    for (const auto advise : {adviseOnRegisters, adviseOnSpills, adviseOnLoops, adviseOnLaunch, adviseOnPointers,
                              adviseOnAccesses, adviseOnMultiplies, adviseOnConversions})
        advise(input, list);
    return list;
}

std::string describe(const PointerOrigin& origin, const KernelArguments& arguments) {
    std::string text;
    for (uint32_t index : origin.arguments) text += (text.empty() ? "" : " or ") + arguments.list[index].name;
    if (origin.fromMemory) text += text.empty() ? "a loaded pointer" : " or a loaded pointer";
    return text;
}

}  // namespace gpuscope::decode
