// Compiled kernels in their containers: LLVM's AMDGPU ELF objects, and the binaries of Catalyst's OpenCL runtime.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/analysis/kernel_arguments.h"
#include "decode/analysis/occupancy.h"

namespace gpuscope::decode {

// It holds for the code from `offset` to the next row.
struct SourceRow {
    uint32_t offset = 0;
    uint32_t file = 0;  // Index in CodeObject::files.
    uint32_t line = 0;  // From 1; 0 for code that belongs to no line.
};

struct Kernel {
    std::string name;
    std::vector<uint32_t> words;
    std::optional<Allocation> allocation;  // Nothing for a bare function.
    std::optional<Spills> spills;
    KernelArguments arguments;
    std::vector<SourceRow> sourceRows;
};

struct CodeObject {
    std::string processor;  // "gfx701", "tahiti"; empty where the file does not say.
    std::string compiler;
    std::vector<std::string> files;
    std::vector<Kernel> kernels;
};

bool isElf(std::string_view bytes);

// Throws for an ELF file that is damaged, or is for another machine.
CodeObject readCodeObject(std::string_view bytes);

// Adds arguments and required group sizes from the LLVM IR that the object was compiled from, for Mesa's conventions.
void addSignatures(CodeObject& object, std::string_view llvmIr);

// One function of a module's text, or nothing.
std::string_view functionOfLlvmIr(std::string_view llvmIr, std::string_view name);

}  // namespace gpuscope::decode
