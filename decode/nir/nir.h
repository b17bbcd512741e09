// NIR as Mesa prints it, parsed into variables, blocks, values and their uses. Every line is kept.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::decode {

enum class NirDialect : uint8_t {
    Early,    // 2015: "vec4 ssa_1 = ...", with no bit sizes.
    Ssa,      // "vec4 32 ssa_1 = ...".
    Percent,  // From Mesa 23.2: "32x4 %1 = ...".
};

struct NirVariable {
    std::string name;
    std::string mode;      // "uniform", "ubo", "shader_in"; "function_temp" for a local.
    std::string type;      // "mat4[3]".
    std::string location;  // "VARYING_SLOT_VAR0.xy", or a number.
    // For a uniform: where the driver keeps it in constant buffer 0. radeonsi counts words, and r600 vectors of four.
    std::optional<uint32_t> driverLocation;
    std::optional<uint32_t> binding;
    uint32_t line = 0;
};

enum class Divergence : uint8_t { Unknown, Uniform, Divergent };

// An SSA value, or a register.
struct NirValue {
    std::string name;  // "ssa_4", "%4", "r1".
    uint8_t components = 0;
    uint8_t bitSize = 0;  // 0 where the text does not say.
    Divergence divergence = Divergence::Unknown;
    std::optional<uint64_t> constant;   // The first component of a load_const.
    std::vector<uint32_t> definitions;  // Lines; an SSA value has one.
    std::vector<uint32_t> uses;
};

struct NirBlock {
    std::string name;
    uint32_t line = 0;
    std::vector<std::string> predecessors;
    std::vector<std::string> successors;
};

// A value's name in a line.
struct NirReference {
    uint32_t value = 0;
    uint32_t column = 0;
    bool defines = false;
};

struct NirLine {
    enum class Kind : uint8_t { Blank, Property, Declaration, Block, Control, Instruction, Comment, Unknown };

    Kind kind = Kind::Unknown;
    std::string text;
    std::string opcode;  // "fadd", "load_ubo", "tex"; for control, "if" or "loop".
    std::vector<NirReference> references;

    // The values that it reads, in order.
    std::vector<uint32_t> sources() const;
};

struct NirShader {
    NirDialect dialect = NirDialect::Ssa;
    std::string stage;                              // "fragment", "tess_ctrl"; empty where the text does not say.
    std::map<std::string, std::string> properties;  // The header: "name", "source_sha1", "scratch".
    std::vector<NirLine> lines;
    std::vector<NirVariable> variables;
    std::vector<NirValue> values;
    std::vector<NirBlock> blocks;
    uint32_t firstLogLine = 0;  // Where it starts in the text that was parsed, from 0.

    std::string_view property(const std::string& name) const;
    size_t instructionCount() const;
    // Of a compute shader's work-group; nothing when the launch chooses.
    std::optional<uint32_t> groupItems() const;
};

// Each shader in a text, which may have other output around it and a logger's prefix on every line.
std::vector<NirShader> parseNir(std::string_view text);

std::string_view nameOf(NirDialect dialect);
std::string_view nameOf(Divergence divergence);
std::string_view nameOf(NirLine::Kind kind);

}  // namespace gpuscope::decode
