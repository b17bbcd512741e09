// The outside programs that the shader checks run.
#include <fmt/core.h>

#include <stdexcept>

#include "decode/binary/code_object.h"
#include "decode/text.h"
#include "inspect/runs/chip_environment.h"
#include "tests/corpus/shaders/listing_check.h"
#include "tests/support/process.h"

namespace gpuscope::test {

using namespace decode::text;

static Outcome llvmMc(const decode::Chip& chip, uint32_t waveSize, const std::string& option,
                      const std::string& input) {
    return run({GPUSCOPE_LLVM_MC, "-triple=amdgcn--", fmt::format("-mcpu={}", chip.llvmName),
                fmt::format("-mattr=+wavefrontsize{}", waveSize), option},
               {.input = input});
}

decode::Program assembleProgram(const decode::Chip& chip, const std::string& text, uint32_t waveSize) {
    const Outcome outcome = llvmMc(chip, waveSize, "-filetype=obj", text);
    if (outcome.status != 0) throw std::runtime_error("llvm-mc failed: " + outcome.err);
    return disassemble(chip, decode::readCodeObject(outcome.out).kernels.at(0).words, waveSize);
}

std::vector<std::vector<uint32_t>> assemble(const decode::Chip& chip, const std::vector<std::string>& lines,
                                            uint32_t waveSize) {
    std::string input;
    for (const std::string& line : lines) input += line + "\n.long 0\n";
    const Outcome outcome = llvmMc(chip, waveSize, "-show-encoding", input);
    std::vector<std::vector<uint32_t>> encodings(1);
    for (std::string_view line : split(outcome.out, '\n')) {
        if (line.starts_with(".long")) encodings.emplace_back();
        const std::vector<std::string_view> bytes = split(after(line, "encoding: ["), ',');
        for (size_t i = 0; i < bytes.size(); ++i) {
            if (i % 4 == 0) encodings.back().push_back(0);
            encodings.back().back() |= uint32_t(leadingNumber(bytes[i]).value_or(0)) << i % 4 * 8;
        }
    }
    encodings.pop_back();
    if (encodings.size() != lines.size()) throw std::runtime_error("llvm-mc failed: " + outcome.err.substr(0, 500));
    return encodings;
}

std::string driverLogOf(const decode::Chip& chip, const std::vector<std::string>& command,
                        const std::vector<std::string>& environment) {
    capture::Launch launch;
    inspect::useVirtualChip(launch, chip, inspect::Unexecutable::IsSkipped);
    inspect::printShaders(launch);
    if (chip.generation < decode::Generation::Gfx8) launch.prepend("AMD_DEBUG", "usellvm");  // ACO prints no encodings.
    RunOptions options{environment};
    options.environment.push_back("PIGLIT_PLATFORM=surfaceless_egl");
    for (const auto& [name, value] : launch.environment)
        if (value) options.environment.push_back(name + "=" + *value);
    return run(command, options).err;
}

}  // namespace gpuscope::test
