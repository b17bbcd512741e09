#include "inspect/debug/code.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/isa/gcn_decoder.h"
#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

constexpr size_t kMostFunctions = 1024;

// LLVM starts each function that is no kernel by waiting for all counters.
bool isFunctionStart(const GpuMemory& memory, GpuAddress address) {
    constexpr uint32_t kWaitForAll = 0xbf8c0000;
    uint32_t word = 0;
    memory.read(address, std::as_writable_bytes(std::span(&word, 1)));
    return word == kWaitForAll && uint64_t(address) % 4 == 0;
}

// Reachable code runs on into the functions that follow, and those are left out.
Program ownCode(const Chip& chip, const GpuMemory& memory, GpuAddress address) {
    const Program reachable = disassemble(chip, memory, address);
    size_t words = 0;
    int64_t furthest = 0;
    for (size_t index = 0; index < reachable.instructions.size(); ++index) {
        const Instruction& instruction = reachable.instructions[index];
        words = (instruction.offset + instruction.size) / 4;
        const std::optional<int64_t> target = gcnBranchDestination(reachable, index);
        if (target && (instruction.encoding == "SOPP" || !isFunctionStart(memory, address + uint64_t(*target))))
            furthest = std::max(furthest, *target);
        if ((instruction.flow == Flow::End || instruction.flow == Flow::Jump) && furthest <= instruction.offset) break;
    }
    return disassemble(chip, std::span(reachable.words).first(words));
}

// A call may come long after its address is made: by s_getpc_b64 and an addition, or with LLVM 19 by two moves.
std::vector<GpuAddress> calledBy(const Shader& caller, const GpuMemory& memory) {
    std::vector<GpuAddress> called;
    const std::vector<Instruction>& all = caller.program.instructions;
    for (size_t index = 0; index < all.size(); ++index) {
        const Instruction& each = all[index];
        std::optional<GpuAddress> target;
        if (index > 0 && all[index - 1].opcode->name == "s_getpc_b64" && each.opcode->name == "s_add_u32")
            target = *caller.address + each.offset + uint64_t(int32_t(each.operands[2].value));
        // The functions share a buffer, and so the upper half of their addresses.
        if (each.opcode->name == "s_mov_b32" && each.operands[1].kind == OperandKind::Integer)
            target = GpuAddress{uint64_t(*caller.address) >> 32 << 32 | each.operands[1].value};
        if (target && isFunctionStart(memory, *target)) called.push_back(*target);
    }
    return called;
}

}  // namespace

DebugCode readCode(const Chip& chip, const GpuMemory& memory, const ShaderLaunch& launch) {
    DebugCode code;
    const auto add = [&](GpuAddress address) {
        code.functions.push_back({.name = fmt::format("function{}", code.functions.size()),
                                  .chip = chip,
                                  .program = ownCode(chip, memory, address),
                                  .address = address});
    };
    add(launch.code);
    if (code.functions[0].program.instructions.empty())
        throw std::runtime_error(fmt::format("no code is at {:#x}, where the launch starts", uint64_t(launch.code)));
    code.functions[0].hardwareStage = nameOf(launch.stage);
    for (size_t caller = 0; caller < code.functions.size(); ++caller) {
        std::vector<size_t>& callees = code.callees.emplace_back();
        for (const GpuAddress address : calledBy(code.functions[caller], memory)) {
            const auto index =
                size_t(std::ranges::find(code.functions, address, &Shader::address) - code.functions.begin());
            if (index == kMostFunctions) continue;
            if (index == code.functions.size()) add(address);
            callees.push_back(index);
        }
    }
    return code;
}

std::optional<CodePlace> DebugCode::placeOf(uint64_t address) const {
    for (size_t function = 0; function < functions.size(); ++function) {
        const std::vector<Instruction>& all = functions[function].program.instructions;
        const uint64_t offset = address - uint64_t(*functions[function].address);
        const auto found = std::ranges::lower_bound(all, offset, {}, &Instruction::offset);
        if (found != all.end() && found->offset == offset) return CodePlace{function, uint32_t(found - all.begin())};
    }
    return std::nullopt;
}

uint64_t DebugCode::addressOf(const CodePlace& place) const {
    return uint64_t(*functions[place.function].address + instructionAt(place).offset);
}

const Instruction& DebugCode::instructionAt(const CodePlace& place) const {
    return functions[place.function].program.instructions[place.instruction];
}

std::optional<SourceLine> DebugCode::lineOf(const CodePlace& place) const {
    const SourceRow* row = functions[place.function].sourceOf(place.instruction);
    return row ? std::optional(SourceLine{row->file, row->line}) : std::nullopt;
}

std::optional<SourceLine> DebugCode::lineAt(uint64_t address) const {
    const std::optional<CodePlace> place = placeOf(address);
    return place ? lineOf(*place) : std::nullopt;
}

std::vector<CodePlace> DebugCode::places() const {
    std::vector<CodePlace> all;
    for (size_t function = 0; function < functions.size(); ++function)
        for (uint32_t index = 0; index < functions[function].program.instructions.size(); ++index)
            all.push_back({function, index});
    return all;
}

std::string DebugCode::nameOf(uint64_t address) const {
    const std::optional<CodePlace> place = placeOf(address);
    return place ? fmt::format("{}+{:#x}", functions[place->function].name, instructionAt(*place).offset)
                 : fmt::format("{:#x}", address);
}

std::string DebugCode::nameOf(const SourceLine& line) const {
    if (line.file == mainFile()) return fmt::format("line {}", line.line);
    const std::string& path = sources()[line.file].name;
    return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line.line);
}

std::string_view DebugCode::textOf(const SourceLine& line) const {
    std::string_view rest = sources()[line.file].text;
    for (uint32_t number = 1; number < line.line && !rest.empty(); ++number) text::takeUntil(rest, '\n');
    return rest.substr(0, rest.find_first_of("\r\n"));
}

uint32_t DebugCode::mainFile() const {
    const auto found = std::ranges::find(sources(), "program", &SourceFile::name);
    return found == sources().end() ? 0 : uint32_t(found - sources().begin());
}

bool usesLanes(const Instruction& instruction) {
    using enum InstructionClass;
    const InstructionClass type = instruction.opcode->type;
    return type == VectorAlu || type == VectorMemory || type == Image || type == Lds;
}

}  // namespace gpuscope::inspect
