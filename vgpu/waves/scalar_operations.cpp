// The scalar ALU and program control, from the chapters on SOP2, SOPK, SOP1, SOPC and SOPP in AMD's ISA manuals.
#include <algorithm>

#include "decode/text.h"
#include "vgpu/waves/integer_bits.h"
#include "vgpu/waves/step.h"

namespace gpuscope::vgpu {
namespace {

namespace sgpr = decode::sgpr;
using namespace decode::text;
using Table = std::map<std::string, Meaning, std::less<>>;

// The hardware registers that a virtual chip has.
constexpr uint16_t kModeRegister = 1, kMemoryBasesRegister = 15;

enum class Scc : uint8_t { Kept, NonZero };

// F takes two sources as T, and SCC as well if it has a use for it.
template <class T, Scc scc = Scc::Kept, class F>
Meaning alu(F) {
    return [](Wave& wave, const Step& step) {
        const T a = T(scalarValue(wave, step.sources[0])), b = T(scalarValue(wave, step.sources[1]));
        if constexpr (std::is_invocable_v<F, T, T>) {
            const auto result = F{}(a, b);
            setScalar(wave, step.result, result);
            if (scc == Scc::NonZero) wave.scc() = result != 0;
        } else {
            setScalar(wave, step.result, F{}(a, b, wave.scc()));
        }
    };
}

template <class T, class F>
Meaning testing(F meaning) {
    return alu<T, Scc::NonZero>(meaning);
}

// EXEC becomes F of the source and EXEC. The result is the EXEC of before, or of after.
template <bool givesOld, class F>
Meaning changingExec(F) {
    return [](Wave& wave, const Step& step) {
        const uint64_t old = wave.exec(), now = F{}(scalarValue(wave, step.sources[0]), old);
        setScalar(wave, step.result, givesOld ? old : now);
        wave.setPair(sgpr::kExec, now);
        wave.scc() = now != 0;
    };
}

template <class F>
void addLogic(Table& table, const std::string& name, F meaning) {
    table[name + "_b32"] = testing<uint32_t>(meaning);
    table[name + "_b64"] = testing<uint64_t>(meaning);
    table[name + "_saveexec_b64"] = changingExec<true>(meaning);
    table[name + "_wrexec_b64"] = changingExec<false>(meaning);
}

template <class F>
void addComparison(Table& table, const std::string& relation, F meaning) {
    table["s_cmp_" + relation + "_i32"] = table["s_cmpk_" + relation + "_i32"] = testing<int32_t>(meaning);
    table["s_cmp_" + relation + "_u32"] = table["s_cmpk_" + relation + "_u32"] = testing<uint32_t>(meaning);
    table["s_cmp_" + relation + "_u64"] = testing<uint64_t>(meaning);
}

template <class U>
void addBitOperations(Table& table) {
    using I = std::make_signed_t<U>;
    const std::string bits = std::to_string(kBitsOf<U>);
    table["s_mov_b" + bits] = alu<U>([](U a, U) { return a; });
    table["s_cselect_b" + bits] = table["s_cmov_b" + bits] = alu<U>([](U a, U b, uint32_t scc) { return scc ? a : b; });
    table["s_not_b" + bits] = testing<U>([](U a, U) { return ~a; });
    table["s_lshl_b" + bits] = testing<U>([](U a, U b) { return shiftLeft(a, b); });
    table["s_lshr_b" + bits] = testing<U>([](U a, U b) { return shiftRight(a, b); });
    table["s_ashr_i" + bits] = testing<I>([](I a, I b) { return shiftRight(a, b); });
    table["s_bfm_b" + bits] = alu<U>([](U a, U b) { return bitMask<U>(a, b); });
    const auto field = [](auto a, auto b) { return bitField(a, b & 0x3f, b >> 16 & 0x7f); };
    table["s_bfe_u" + bits] = testing<U>(field);
    table["s_bfe_i" + bits] = testing<I>(field);
    table["s_brev_b" + bits] = alu<U>([](U a, U) { return reverseBits(a); });
    table["s_bcnt0_i32_b" + bits] = testing<U>([](U a, U) { return std::popcount(~a); });
    table["s_bcnt1_i32_b" + bits] = testing<U>([](U a, U) { return std::popcount(a); });
    table["s_ff0_i32_b" + bits] = alu<U>([](U a, U) { return lowestOne(~a); });
    table["s_ff1_i32_b" + bits] = alu<U>([](U a, U) { return lowestOne(a); });
    table["s_flbit_i32_b" + bits] = alu<U>([](U a, U) { return highestOne(a); });
    table[sizeof(U) == 4 ? "s_flbit_i32" : "s_flbit_i32_i64"] = alu<I>([](I a, I) { return highestOne(a); });
    table["s_bitset0_b" + bits] = alu<U>([](U bit, U old) { return old & ~shiftLeft<U>(1, bit); });
    table["s_bitset1_b" + bits] = alu<U>([](U bit, U old) { return old | shiftLeft<U>(1, bit); });
    table["s_bitcmp0_b" + bits] = testing<U>([](U a, U b) { return shiftRight(~a, b) & 1; });
    table["s_bitcmp1_b" + bits] = testing<U>([](U a, U b) { return shiftRight(a, b) & 1; });
    table["s_quadmask_b" + bits] = testing<U>([](U a, U) {
        U quads = 0;
        for (unsigned quad = 0; quad < kBitsOf<U> / 4; ++quad) quads |= U{(a >> 4 * quad & 15) != 0} << quad;
        return quads;
    });
    table["s_wqm_b" + bits] = testing<U>([](U a, U) { return U(((a | a >> 1 | a >> 2 | a >> 3) & ~U{0} / 15) * 15); });
}

// The low word of an unsigned result, with SCC set if that is not all of it.
uint32_t carrying(uint64_t wide, uint32_t& scc) {
    scc = wide >> 32 != 0;
    return uint32_t(wide);
}

int32_t overflowing(int64_t wide, uint32_t& scc) {
    scc = wide != int32_t(wide);
    return int32_t(wide);
}

template <unsigned shift>
Meaning shiftAndAdd() {
    return alu<uint32_t>([](uint64_t a, uint64_t b, uint32_t& scc) { return carrying((a << shift) + b, scc); });
}

void addArithmetic(Table& table) {
    using U = uint32_t;
    using I = int32_t;
    table["s_add_u32"] = shiftAndAdd<0>();
    table["s_lshl1_add_u32"] = shiftAndAdd<1>();
    table["s_lshl2_add_u32"] = shiftAndAdd<2>();
    table["s_lshl3_add_u32"] = shiftAndAdd<3>();
    table["s_lshl4_add_u32"] = shiftAndAdd<4>();
    table["s_sub_u32"] = alu<U>([](uint64_t a, uint64_t b, U& scc) { return carrying(a - b, scc); });
    table["s_addc_u32"] = alu<U>([](uint64_t a, uint64_t b, U& scc) { return carrying(a + b + scc, scc); });
    table["s_subb_u32"] = alu<U>([](uint64_t a, uint64_t b, U& scc) { return carrying(a - b - scc, scc); });
    table["s_add_i32"] = table["s_addk_i32"] =
        alu<I>([](int64_t a, int64_t b, U& scc) { return overflowing(a + b, scc); });
    table["s_sub_i32"] = alu<I>([](int64_t a, int64_t b, U& scc) { return overflowing(a - b, scc); });
    const auto least = [](auto a, auto b, U& scc) { return (scc = a < b) ? a : b; };
    const auto most = [](auto a, auto b, U& scc) { return (scc = a > b) ? a : b; };
    table["s_min_i32"] = alu<I>(least);
    table["s_min_u32"] = alu<U>(least);
    table["s_max_i32"] = alu<I>(most);
    table["s_max_u32"] = alu<U>(most);
    table["s_mul_i32"] = table["s_mulk_i32"] = alu<U>([](U a, U b) { return a * b; });
    table["s_mul_hi_u32"] = alu<U>([](uint64_t a, uint64_t b) { return a * b >> 32; });
    table["s_mul_hi_i32"] = alu<I>([](int64_t a, int64_t b) { return a * b >> 32; });
    table["s_abs_i32"] = testing<I>([](int64_t a, I) { return U(std::abs(a)); });
    table["s_absdiff_i32"] = testing<U>([](U a, U b) { return U(std::abs(int64_t{I(a - b)})); });
    table["s_sext_i32_i8"] = alu<U>([](U a, U) { return I{int8_t(a)}; });
    table["s_sext_i32_i16"] = alu<U>([](U a, U) { return I{int16_t(a)}; });
    table["s_pack_ll_b32_b16"] = alu<U>([](U a, U b) { return (a & 0xffff) | b << 16; });
    table["s_pack_lh_b32_b16"] = alu<U>([](U a, U b) { return (a & 0xffff) | (b & 0xffff0000); });
    table["s_pack_hh_b32_b16"] = alu<U>([](U a, U b) { return a >> 16 | (b & 0xffff0000); });
    table["s_bitreplicate_b64_b32"] = alu<U>([](U a, U) {
        uint64_t doubled = 0;
        for (unsigned bit = 0; bit < 32; ++bit) doubled |= uint64_t{a >> bit & 1} * 3 << 2 * bit;
        return doubled;
    });
    table["s_movk_i32"] = table["s_mov_b32"];
    table["s_cmovk_i32"] = table["s_cmov_b32"];
}

template <class F>
Meaning branchIf(F) {
    return [](Wave& wave, const Step& step) {
        if (F{}(wave)) wave.pc = scalarValue(wave, step.sources[0]);
    };
}

void addControl(Table& table) {
    table["s_branch"] = table["s_setpc_b64"] = branchIf([](Wave&) { return true; });
    table["s_cbranch_scc0"] = branchIf([](Wave& wave) { return !wave.scc(); });
    table["s_cbranch_scc1"] = branchIf([](Wave& wave) { return wave.scc(); });
    table["s_cbranch_vccz"] = branchIf([](Wave& wave) { return !wave.pair(sgpr::kVcc); });
    table["s_cbranch_vccnz"] = branchIf([](Wave& wave) { return wave.pair(sgpr::kVcc); });
    table["s_cbranch_execz"] = branchIf([](Wave& wave) { return !wave.exec(); });
    table["s_cbranch_execnz"] = branchIf([](Wave& wave) { return wave.exec(); });
    table["s_getpc_b64"] = [](Wave& wave, const Step& step) { setScalar(wave, step.result, step.next); };
    table["s_swappc_b64"] = table["s_call_b64"] = [](Wave& wave, const Step& step) {
        wave.pc = scalarValue(wave, step.sources[0]);
        setScalar(wave, step.result, step.next);
    };
    table["s_endpgm"] = [](Wave& wave, const Step&) { wave.status = WaveStatus::Ended; };
    table["s_barrier"] = [](Wave& wave, const Step&) { wave.status = WaveStatus::AtBarrier; };
    table["s_trap"] = [](Wave&, const Step&) { throw std::runtime_error("the kernel trapped"); };

    // The second source is the instruction's 16-bit field.
    table["s_setreg_b32"] = table["s_setreg_imm32_b32"] = [](Wave& wave, const Step& step) {
        const uint64_t field = step.sources[1].constant, first = field >> 6 & 31;
        const auto mask = uint32_t(bitMask<uint64_t>((field >> 11) + 1, first));
        wave.mode = (wave.mode & ~mask) | (uint32_t(scalarValue(wave, step.sources[0]) << first) & mask);
    };
    table["s_getreg_b32"] = [](Wave& wave, const Step& step) {
        const auto field = uint32_t(step.sources[1].constant);
        const uint32_t whole = (field & 0x3f) == kModeRegister ? wave.mode : kLdsAperture | kScratchAperture >> 16;
        setScalar(wave, step.result, bitField(whole, field >> 6, (field >> 11) + 1));
    };
    table["s_set_gpr_idx_idx"] = [](Wave& wave, const Step& step) {
        wave.m0() = (wave.m0() & ~0xffU) | (scalarValue(wave, step.sources[0]) & 0xff);
    };
    table["s_set_gpr_idx_mode"] = [](Wave& wave, const Step& step) {
        wave.m0() = (wave.m0() & ~0xf000U) | (step.sources[1].constant & 0xf) << 12;
    };
    table["s_set_gpr_idx_on"] = [](Wave& wave, const Step& step) {
        wave.m0() = (wave.m0() & ~0xf0ffU) | (scalarValue(wave, step.sources[0]) & 0xff) |
                    (step.sources[1].constant & 0xf) << 12;
        wave.indexesVgprs = true;
    };
    table["s_set_gpr_idx_off"] = [](Wave& wave, const Step&) { wave.indexesVgprs = false; };
    table["s_movrels_b32"] = table["s_movrels_b64"] = [](Wave& wave, const Step& step) {
        Place from = step.sources[0];
        const uint32_t index = from.index + wave.m0();
        from.index = uint16_t(index < sgpr::kGeneralCount ? index : 0);
        setScalar(wave, step.result, scalarValue(wave, from));
    };
    table["s_movreld_b32"] = table["s_movreld_b64"] = [](Wave& wave, const Step& step) {
        Place to = step.result;
        const uint32_t index = to.index + wave.m0();
        to.index = uint16_t(index);
        if (index < sgpr::kGeneralCount) setScalar(wave, to, scalarValue(wave, step.sources[0]));
    };
}

Table makeTable() {
    Table table;
    addLogic(table, "s_and", [](auto a, auto b) { return a & b; });
    addLogic(table, "s_or", [](auto a, auto b) { return a | b; });
    addLogic(table, "s_xor", [](auto a, auto b) { return a ^ b; });
    addLogic(table, "s_andn1", [](auto a, auto b) { return ~a & b; });
    addLogic(table, "s_orn1", [](auto a, auto b) { return ~a | b; });
    addLogic(table, "s_andn2", [](auto a, auto b) { return a & ~b; });
    addLogic(table, "s_orn2", [](auto a, auto b) { return a | ~b; });
    addLogic(table, "s_nand", [](auto a, auto b) { return ~(a & b); });
    addLogic(table, "s_nor", [](auto a, auto b) { return ~(a | b); });
    addLogic(table, "s_xnor", [](auto a, auto b) { return ~(a ^ b); });
    addComparison(table, "eq", std::equal_to{});
    addComparison(table, "lg", std::not_equal_to{});
    addComparison(table, "gt", std::greater{});
    addComparison(table, "ge", std::greater_equal{});
    addComparison(table, "lt", std::less{});
    addComparison(table, "le", std::less_equal{});
    addBitOperations<uint32_t>(table);
    addBitOperations<uint64_t>(table);
    addArithmetic(table);
    addControl(table);
    return table;
}

Place constant(uint64_t value) { return {.kind = Place::Kind::Constant, .constant = value}; }

}  // namespace

bool translateScalar(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    const std::string_view name = decoded.name;
    // Every access is complete before the next instruction, and there are no caches.
    if (isAnyOf(name, {"s_nop", "s_waitcnt", "s_sleep", "s_setprio", "s_icache_inv", "s_wakeup"})) return true;
    // Nothing traces or counts, and no debugger sets the flags that these branches test.
    if (startsWithAny(name, {"s_ttracedata", "s_incperflevel", "s_decperflevel", "s_cbranch_cdbg"})) return true;
    static const Table table = makeTable();
    const auto found = table.find(name);
    if (found == table.end()) return false;
    step.run = found->second;

    const decode::Opcode& opcode = *decoded.instruction.opcode;
    const size_t first = opcode.destinations;
    const unsigned bits = name.ends_with("64") ? 64 : 32;
    if (first) step.result = decoded.place(0);
    step.sources = {decoded.place(first, bits), opcode.accumulates ? step.result : decoded.place(first + 1, bits)};

    const auto field = uint16_t(decoded.words[0]);
    const std::string_view encoding = decoded.instruction.encoding;
    if (name.starts_with("s_setreg")) {
        if ((field & 0x3f) != kModeRegister) return false;
        step.sources = {decoded.place(decoded.operands.size() - 1), constant(field)};
    } else if (name == "s_getreg_b32") {
        if ((field & 0x3f) != kModeRegister && (field & 0x3f) != kMemoryBasesRegister) return false;
        step.sources[1] = constant(field);
    } else if (isAnyOf(name, {"s_set_gpr_idx_on", "s_set_gpr_idx_mode"})) {
        step.sources[1] = constant(name.ends_with("on") ? field >> 8 : field);
    } else if (opcode.type == decode::InstructionClass::Branch && encoding != "SOP1") {
        step.sources[0] = constant(step.next + 4 * int64_t{int16_t(field)});
    } else if (encoding == "SOPK") {
        step.sources[first ? 0 : 1] = constant(name.ends_with("u32") ? int64_t{field} : int16_t(field));
    }
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
