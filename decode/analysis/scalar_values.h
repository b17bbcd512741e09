// Constant propagation through a shader's scalar code: what each SGPR holds, and where that came from.
//
// Memory is taken not to change while the shader runs, as the scalar cache also assumes.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "decode/analysis/resource_uses.h"

namespace gpuscope::decode {

struct ScalarValue {
    enum class Source : uint8_t { Computed, UserSgpr, Memory };

    Resolution resolution = Resolution::Dynamic;
    Source source = Source::Computed;
    uint32_t bits = 0;
    uint64_t place = 0;  // The user SGPR's index, or the address.

    bool isKnown() const { return resolution == Resolution::Known; }
    bool operator==(const ScalarValue&) const = default;
};

struct ScalarState {
    std::array<ScalarValue, sgpr::kCount> sgprs;
    std::map<uint32_t, ScalarValue> spilled;  // By 64 * VGPR + lane.
    std::map<uint16_t, ScalarValue> uniform;  // VGPRs that were copied from a known value in this block.

    ScalarValue wordOf(const Operand& operand, unsigned word) const;
    // Of one word or two.
    std::optional<uint64_t> known(const Operand& operand) const;
};

// Where a scalar memory instruction reads.
struct ScalarAddress {
    std::optional<uint64_t> base;
    std::optional<int64_t> offset;
};

ScalarAddress scalarAddress(Generation generation, const Instruction& instruction, const ScalarState& state);
std::optional<uint64_t> bufferBase(const Operand& descriptor, const ScalarState& state);

// Calls `visit` with the state before each instruction, in program order.
void visitScalarStates(const Program& program, const ShaderEntry& entry, const GpuMemory& memory,
                       const std::function<void(uint32_t instruction, const ScalarState& state)>& visit);

}  // namespace gpuscope::decode
