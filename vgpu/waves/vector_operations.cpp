// Binds a vector ALU instruction to its operation and modifiers, and holds the operations that reach across lanes.
#include "decode/text.h"
#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;

const VectorTable& operations();

void readLaneOf(Wave& wave, const Step& step, uint64_t lane) {
    WideLanes room;
    setScalar(wave, step.result, fetchLanes(wave, step.sources[0], 32, room).low[lane % kLanes]);
}

template <unsigned firstLane>
void countLowerLanes(Wave& wave, const Step& step) {
    WideLanes room[2], out;
    const LaneSource mask = fetchLanes(wave, step.sources[0], 32, room[0]);
    const LaneSource base = fetchLanes(wave, step.sources[1], 32, room[1]);
    for (unsigned lane = 0; lane < kLanes; ++lane)
        out.low[lane] =
            base.low[lane] + std::popcount(mask.low[lane] & uint32_t(((uint64_t{1} << lane) - 1) >> firstLane));
    storeLanes(wave, step.result, 32, out);
}

template <bool source, bool destination>
void moveIndexed(Wave& wave, const Step& step) {
    static const Meaning move = operations().find("v_mov_b32")->run;
    Step moved = step;
    if (source) moveRelative(moved.sources[0], wave.m0(), false);
    if (destination) moveRelative(moved.result, wave.m0(), true);
    move(wave, moved);
}

void swapRegisters(Wave& wave, const Step& step) {
    Lanes &a = wave.vgprs[step.sources[0].index], &b = wave.vgprs[step.sources[1].index];
    forLanes(wave.exec(), [&](unsigned lane) { std::swap(a[lane], b[lane]); });
}

void addLaneOperations(VectorTable& table) {
    const auto add = [&](std::string_view name, Format second, Meaning run) {
        table.insert(name, "", {run, U32::kFormat, {U32::kFormat, second}});
    };
    add("v_readlane_b32", U32::kFormat,
        [](Wave& wave, const Step& step) { readLaneOf(wave, step, scalarValue(wave, step.sources[1])); });
    add("v_readfirstlane_b32", {},
        [](Wave& wave, const Step& step) { readLaneOf(wave, step, std::countr_zero(wave.exec())); });
    add("v_writelane_b32", U32::kFormat, [](Wave& wave, const Step& step) {
        wave.vgprs[step.result.index][scalarValue(wave, step.sources[1]) % kLanes] =
            uint32_t(scalarValue(wave, step.sources[0]));
    });
    add("v_mbcnt_lo_u32_b32", U32::kFormat, countLowerLanes<0>);
    add("v_mbcnt_hi_u32_b32", U32::kFormat, countLowerLanes<32>);
    add("v_movrels_b32", {}, moveIndexed<true, false>);
    add("v_movreld_b32", {}, moveIndexed<false, true>);
    add("v_movrelsd_b32", {}, moveIndexed<true, true>);
}

const VectorTable& operations() {
    static const VectorTable table = [] {
        VectorTable made;
        addIntegerOperations(made);
        addFloatOperations(made);
        addMediaOperations(made);
        addLaneOperations(made);
        return made;
    }();
    return table;
}

// "v_cmpx_le_f32" is v_cmp_f32 with a third source that says which outcomes pass.
std::string comparisonOf(std::string_view name, Step& step) {
    constexpr std::string_view kRelations[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                               "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
    const auto parts = split(name, '_');
    const std::string_view relation = parts[2] == "ne" ? "lg" : parts[2] == "t" ? "tru" : parts[2];
    step.sources[2] = {.kind = Place::Kind::Constant,
                       .constant = uint64_t(std::ranges::find(kRelations, relation) - kRelations)};
    return std::string(relation == "class" ? "v_cmp_class_" : "v_cmp_").append(parts[3]);
}

// Entry `index` of a modifier such as op_sel:[0,1,0].
bool listed(const Decoded& decoded, std::string_view modifier, size_t index, bool absent = false) {
    const auto list = decoded.instruction.modifier(modifier);
    return list ? 1 + 2 * index < list->size() && (*list)[1 + 2 * index] == '1' : absent;
}

Selection half(bool upper) { return {.shift = uint8_t(upper ? 16 : 0), .bits = 16, .preserves = true}; }

void select(Place& place, Selection selection) {
    place.selection = selection;
    place.modified |= selection.bits < 32;
}

Selection sdwaSelection(const Decoded& decoded, std::string_view modifier, bool signExtends) {
    const std::string_view name = decoded.instruction.modifier(modifier).value_or("DWORD");
    if (name == "DWORD") return {};
    const uint8_t bits = name.starts_with("BYTE") ? 8 : 16;
    return {.shift = uint8_t(bits * (name.back() - '0')), .bits = bits, .signExtends = signExtends};
}

void applySelections(const Decoded& decoded, const VectorOperation& operation, size_t first, Step& step) {
    const size_t count = decoded.operands.size() - first;
    if (decoded.has("src0_sel")) {
        for (size_t i = 0; i < std::min<size_t>(count, 2); ++i)
            select(step.sources[i],
                   sdwaSelection(decoded, i ? "src1_sel" : "src0_sel", decoded.operands[first + i].signExtend));
        const auto unused = decoded.instruction.modifier("dst_unused");
        step.result.selection = sdwaSelection(decoded, "dst_sel", unused == "UNUSED_SEXT");
        step.result.selection.preserves = unused == "UNUSED_PRESERVE";
    } else if (contains(decoded.name, "_mix")) {
        for (size_t i = 0; i < count; ++i) {
            if (!listed(decoded, "op_sel_hi", i)) continue;
            step.sources[i].constant = decoded.place(first + i, 16, true).constant;
            select(step.sources[i], half(listed(decoded, "op_sel", i)));
            step.sources[i].widensHalf = true;
        }
        if (operation.result.bits == 16) step.result.selection = half(contains(decoded.name, "mixhi"));
    } else if (step.generation >= decode::Generation::Gfx9) {
        for (size_t i = 0; i < count; ++i) {
            if (listed(decoded, "op_sel", i)) select(step.sources[i], half(true));
        }
        // The 16-bit operations that have op_sel keep the other half of their destination; the older ones clear it.
        const bool hasOpSel = (count == 3 && !containsAny(decoded.name, {"legacy", "madak", "madmk"})) ||
                              isAnyOf(decoded.name, {"v_add_i16", "v_sub_i16"});
        if (operation.result.bits == 16 && hasOpSel) step.result.selection = half(listed(decoded, "op_sel", count));
    }
}

// A packed operation is its 16-bit one twice. The halves meet in a spare register, as the destination may be a source.
void appendPacked(const Decoded& decoded, const Step& whole, std::vector<Step>& steps) {
    const Place spare{.kind = Place::Kind::Vector, .index = kSpareVgpr};
    for (const bool upper : {false, true}) {
        Step& step = steps.emplace_back(whole);
        step.result = spare;
        step.result.selection = half(upper);
        for (size_t i = 0; i < step.sources.size(); ++i) {
            select(step.sources[i], half(listed(decoded, upper ? "op_sel_hi" : "op_sel", i, upper)));
            step.sources[i].flippedSign = listed(decoded, upper ? "neg_hi" : "neg_lo", i) ? 0x8000 : 0;
        }
    }
    Step& move = steps.emplace_back(whole);
    move.run = operations().find("v_mov_b32")->run;
    move.sources = {spare};
}

}  // namespace

bool translateVector(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    if (isAnyOf(decoded.name, {"v_nop", "v_clrexcp"})) return true;
    if (decoded.name == "v_swap_b32") {
        step.run = swapRegisters;
        step.sources = {decoded.place(0), decoded.place(1)};
        steps.push_back(step);
        return true;
    }
    const decode::Instruction& instruction = decoded.instruction;
    const bool isPacked = decoded.name.starts_with("v_pk_"), compares = decoded.name.starts_with("v_cmp");
    const std::string name = compares   ? comparisonOf(decoded.name, step)
                             : isPacked ? std::string("v").append(decoded.name.substr(4))
                                        : std::string(decoded.name);
    const VectorOperation* operation = operations().find(name);
    step.clamps = decoded.has("clamp");
    if (operation && step.clamps && !operation->result.isFloat) operation = operations().find(name + " clamp");
    if (!operation) return false;

    const size_t first =
        std::ranges::count_if(decoded.operands, [](const decode::Operand& each) { return each.written; });
    const size_t count = decoded.operands.size() - first;
    if (first == 0 || count > step.sources.size()) return false;
    step.run = operation->run;
    step.isVectorAlu = true;
    step.writesExec = instruction.opcode->writesExec;
    (compares ? step.flags : step.result) = decoded.place(0);
    if (first == 2) step.flags = decoded.place(1);
    for (size_t i = 0; i < count; ++i) {
        const Format format = operation->sources[i];
        step.sources[i] =
            decoded.place(first + i, format.bits,
                          format.isFloat || (i == 0 && contains(name, "_class_")) || name == "v_pack_b32_f16");
    }
    if (instruction.opcode->accumulates) step.sources[2] = step.result;
    step.outputScale = float(instruction.numericModifier("mul", 1)) / float(instruction.numericModifier("div", 1));
    if (decoded.has("row_mask")) return appendWithDpp(decoded, step, steps);
    if (isPacked) {
        appendPacked(decoded, step, steps);
    } else {
        applySelections(decoded, *operation, first, step);
        steps.push_back(step);
    }
    return true;
}

}  // namespace gpuscope::vgpu
