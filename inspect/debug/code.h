// The machine code that a launch can reach: its kernel and the functions that it calls, with their source lines.
#pragma once

#include "decode/packets/shader_launch.h"
#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

struct CodePlace {
    size_t function = 0;
    uint32_t instruction = 0;
};

struct SourceLine {
    uint32_t file = 0;  // Index in DebugCode::sources().
    uint32_t line = 0;

    auto operator<=>(const SourceLine&) const = default;
};

struct DebugCode {
    // Each has only its own instructions. The kernel is first, and holds the sources of all.
    std::vector<Shader> functions;
    std::vector<std::vector<size_t>> callees;  // Of each function.

    const std::vector<SourceFile>& sources() const { return functions[0].sources; }
    bool hasLines() const { return !functions[0].sourceRows.empty(); }

    std::optional<CodePlace> placeOf(uint64_t address) const;
    uint64_t addressOf(const CodePlace& place) const;
    const decode::Instruction& instructionAt(const CodePlace& place) const;
    std::optional<SourceLine> lineOf(const CodePlace& place) const;
    std::optional<SourceLine> lineAt(uint64_t address) const;
    // Function after function.
    std::vector<CodePlace> places() const;

    // "matmul+0x24", or the bare address outside the known code.
    std::string nameOf(uint64_t address) const;
    // "line 12", or "sum.h:12" in a file that the program includes.
    std::string nameOf(const SourceLine& line) const;
    // Empty where the source is not to be had.
    std::string_view textOf(const SourceLine& line) const;
    // The one that the program itself is, and not one that it includes.
    uint32_t mainFile() const;
};

// Without names or sources yet.
DebugCode readCode(const decode::Chip& chip, const decode::GpuMemory& memory, const decode::ShaderLaunch& launch);

// Whether EXEC decides what it does.
bool usesLanes(const decode::Instruction& instruction);

}  // namespace gpuscope::inspect
