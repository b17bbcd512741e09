#include "decode/analysis/scalar_alu.h"

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

// Operands are already extended to 64 bits, by their type's sign.
struct Inputs {
    uint64_t a, b;
    bool scc;
    bool isSigned;
    unsigned width;

    bool less() const { return isSigned ? int64_t(a) < int64_t(b) : a < b; }
    uint64_t bit() const { return uint64_t{1} << (b & (width - 1)); }
};

std::optional<bool> compare(std::string_view test, const Inputs& in) {
    if (test == "eq" || test == "lg") return (in.a == in.b) == (test == "eq");
    if (test == "lt" || test == "ge") return in.less() == (test == "lt");
    if (test == "le" || test == "gt") return (in.less() || in.a == in.b) == (test == "le");
    return std::nullopt;
}

uint64_t extractField(const Inputs& in) {
    const unsigned length = std::min<unsigned>(in.b >> 16 & 0x7f, 64);
    if (length == 0) return 0;
    const unsigned offset = in.b & (in.width - 1);
    const uint64_t top = (in.isSigned ? uint64_t(int64_t(in.a) >> offset) : in.a >> offset) << (64 - length);
    return in.isSigned ? uint64_t(int64_t(top) >> (64 - length)) : top >> (64 - length);
}

uint64_t reverseBits(const Inputs& in) {
    uint64_t reversed = 0;
    for (unsigned i = 0; i < in.width; ++i) reversed = reversed << 1 | (in.a >> i & 1);
    return reversed;
}

// For these, SCC says whether the result is not zero.
std::optional<uint64_t> plainResult(std::string_view stem, const Inputs& in) {
    const auto [a, b, scc, isSigned, width] = in;
    if (stem == "mov" || stem == "movk") return a;
    if (stem == "cselect") return scc ? a : b;
    if (stem == "cmov" || stem == "cmovk") return scc ? b : a;
    if (stem == "and") return a & b;
    if (stem == "or") return a | b;
    if (stem == "xor") return a ^ b;
    if (stem == "not") return ~a;
    if (stem == "andn2" || stem == "and_not1") return a & ~b;
    if (stem == "orn2" || stem == "or_not1") return a | ~b;
    if (stem == "lshl") return a << (b & (width - 1));
    if (stem == "lshr") return a >> (b & (width - 1));
    if (stem == "ashr") return uint64_t(int64_t(a) >> (b & (width - 1)));
    if (stem == "mul" || stem == "mulk") return a * b;
    if (stem == "mul_hi") return a * b >> 32;
    if (stem == "bfe") return extractField(in);
    if (stem == "bfm") return ((uint64_t{1} << (a & (width - 1))) - 1) * in.bit();
    if (stem == "brev") return reverseBits(in);
    if (stem == "bitset0") return a & ~in.bit();
    if (stem == "bitset1") return a | in.bit();
    if (stem == "pack_ll_b32") return (a & 0xffff) | b << 16;
    if (stem == "sext_i32") return a;
    return std::nullopt;
}

std::optional<ScalarResult> arithmetic(std::string_view stem, const Inputs& in) {
    if (stem == "min" || stem == "max") {
        const bool first = stem == "min" ? in.less() : !in.less() && in.a != in.b;
        return ScalarResult{uint32_t(first ? in.a : in.b), first};
    }
    uint64_t sum = 0;
    if (isAnyOf(stem, {"add", "addk", "addc"})) {
        sum = in.a + in.b + (stem == "addc" && in.scc);
    } else if (stem == "sub" || stem == "subb") {
        sum = in.a - in.b - (stem == "subb" && in.scc);
    } else if (stem.starts_with("lshl") && stem.ends_with("_add")) {
        sum = (in.a << (stem[4] - '0')) + in.b;
    } else {
        return std::nullopt;
    }
    return ScalarResult{uint32_t(sum), in.isSigned ? int64_t(sum) != int32_t(sum) : sum >> 32 != 0};
}

}  // namespace

std::optional<ScalarResult> evaluateScalar(const Opcode& opcode, uint64_t a, uint64_t b, bool scc) {
    const std::string_view name = std::string_view(opcode.name).substr(2);
    const size_t typeAt = name.rfind('_');
    if (typeAt == name.npos) return std::nullopt;
    const std::string_view stem = name.substr(0, typeAt);
    const std::string_view type = name.substr(typeAt + 1);
    Inputs in{a, b, scc, type.starts_with('i'), type.ends_with("64") ? 64u : 32u};
    if (in.isSigned && in.width == 32) {
        // The immediate of a SOPK instruction, whose name ends in k, has 16 bits.
        const bool shortImmediate = stem.ends_with('k') || stem.starts_with("cmpk");
        in.a = uint64_t(type == "i8" ? int8_t(a) : type == "i16" || stem == "movk" ? int16_t(a) : int32_t(a));
        in.b = uint64_t(shortImmediate ? int16_t(b) : int32_t(b));
    }
    if (stem.starts_with("cmp")) {
        const std::optional<bool> holds = compare(after(stem, "_"), in);
        return holds ? std::optional(ScalarResult{0, *holds}) : std::nullopt;
    }
    if (stem.starts_with("bitcmp")) return ScalarResult{0, ((a & in.bit()) != 0) == (stem == "bitcmp1")};
    const std::optional<uint64_t> plain = plainResult(stem, in);
    if (!plain) return arithmetic(stem, in);
    const uint64_t value = in.width == 64 ? *plain : uint32_t(*plain);
    return ScalarResult{value, value != 0};
}

}  // namespace gpuscope::decode
