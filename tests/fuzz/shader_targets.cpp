// Machine code, a driver's log and compiled kernels, as `analyze`, `show` and `diff` read them.
#include "decode/binary/elf_file.h"
#include "decode/dumps/dump.h"
#include "inspect/shaders/shader_diff.h"
#include "plugins/loader/registry.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"

namespace gpuscope::test {
namespace {

using namespace decode;

void analyse(const inspect::Shader& shader) {
    const Program& program = shader.program;
    for (const Instruction& instruction : program.instructions) {
        require(instruction.offset + instruction.size <= 4 * program.words.size(), "an instruction lies in the code");
        require(instruction.target == kNoInstruction || instruction.target < program.instructions.size(),
                "a branch goes to an instruction");
        for (const Operand& operand : instruction.operands) instruction.textOf(operand);
    }
    const inspect::ShaderUsage usage = inspect::usageOf(shader);
    inspect::statisticsOf(shader, usage);
    for (const inspect::LineCost& line : usage.lines) require(line.file < shader.sources.size(), "a line has a file");
}

void readArguments(std::string_view metadata, std::span<const uint32_t> words) {
    static const plugins::Registry registry = plugins::loadPlugins({{buildPath("lib/gpuscope/plugins")}});
    const GpuscopeWordDecoder* decoder = plugins::findNamed(registry.constantLayouts, "catalyst-cb1");
    require(decoder, "the plugin is built");
    plugins::decodeWords(*decoder, words, std::string(metadata));
}

}  // namespace

// Choices: 32 lanes in bit 0, and in bit 1 whether the code's end has to be found.
void readIsa(std::string_view bytes) {
    const ChipInput input(bytes);
    const uint32_t waveSize = input.choices & 1 && input.chip.generation >= Generation::Gfx10 ? 32 : 64;
    const inspect::Shader shader{.chip = input.chip,
                                 .program = input.choices & 2 ? disassemble(input.chip, input, {}, waveSize)
                                                              : disassemble(input.chip, input.words, waveSize)};
    analyse(shader);
    if (shader.program.isVliw())
        vliwResourceUses(shader.program);
    else
        findResourceUses(shader.program, {{}, {0, 0, 64, 0, std::nullopt, 128, 0xffffffff, 16}}, input);
}

void readNir(std::string_view input) {
    const DriverLog log = parseDriverLog(plainText(input));
    for (const PrintedNir& nir : log.nir) {
        for (const NirLine& line : nir.shader.lines)
            for (const NirReference& reference : line.references)
                require(reference.column + nir.shader.values.at(reference.value).name.size() <= line.text.size(),
                        "a value's name lies in its line");
        nir.shader.groupItems();
        findIndirectAccesses(nir.shader);
    }
    if (!log.nir.empty()) inspect::alignNir(log.nir.front().shader, log.nir.back().shader);
    for (const PrintedListing& listing : log.listings) {
        const Chip& chip = chipNamed(listing.isVliw ? "juniper" : listing.waveSize() == 32 ? "navi21" : "polaris10");
        if (!listing.instructions.empty()) analyse(inspect::shaderOfListing(chip, log, listing));
    }
}

// Catalyst's binaries, and LLVM's objects.
void readBinary(std::string_view input) {
    const CodeObject object = readCodeObject(input);
    for (const Kernel& kernel : object.kernels) {
        const Chip& chip = chipNamed(object.processor.empty() ? "tahiti" : object.processor);
        // The code has a target of its own.
        const auto start = std::span(kernel.words).first(std::min<size_t>(kernel.words.size(), 48));
        inspect::Shader shader{.chip = chip,
                               .program = disassemble(chip, start, kernel.allocation.value_or(Allocation{}).waveSize),
                               .allocation = kernel.allocation};
        inspect::addKernelFacts(shader, object, kernel, "");
        analyse(shader);
    }
    const ElfFile elf(input);
    for (const ElfFile::Symbol& symbol : elf.symbols)
        if (symbol.name.ends_with("_metadata")) readArguments(symbol.bytes, wordsOf(input.substr(0, 512)));
}

}  // namespace gpuscope::test
