#include "decode/isa/llvm_printer.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

#include "decode/isa/bits.h"
#include "decode/isa/llvm/module.h"

namespace gpuscope::decode {
namespace {

const LlvmModule& loadModule() {
    static const LlvmModule* const module = [] {
        void* library = dlopen(kLlvmModuleFile, RTLD_LAZY | RTLD_LOCAL);
        void* symbol = library ? dlsym(library, kLlvmModuleSymbol) : nullptr;
        if (!symbol)
            throw std::runtime_error(
                fmt::format("disassembling gfx8 and later needs LLVM ({}); see 'gpuscope doctor'", dlerror()));
        return static_cast<const LlvmModule*>(symbol);
    }();
    return *module;
}

// LLVM's printer treats a reserved SDWA selector as unreachable, and crashes on it.
bool hasReservedSelector(Generation generation, std::span<const uint32_t> words) {
    constexpr uint32_t kSdwaSource = 0xf9;
    if (generation >= Generation::Gfx11 || words.size() < 2) return false;
    if (bits(words[0], 31, 1) != 0 || bits(words[0], 0, 9) != kSdwaSource) return false;
    const bool isCompare = bits(words[0], 25, 7) == 0x3e;
    const bool badDestination = !isCompare && (bits(words[1], 8, 3) == 7 || bits(words[1], 11, 2) == 3);
    return badDestination || bits(words[1], 16, 3) == 7 || bits(words[1], 24, 3) == 7;
}

}  // namespace

LlvmPrinter::LlvmPrinter(const Chip& chip, uint32_t waveSize) : module_(loadModule()), generation_(chip.generation) {
    const char* wave = waveSize == 32 ? "+wavefrontsize32,-wavefrontsize64" : "-wavefrontsize32,+wavefrontsize64";
    context_ = module_.open(std::string(chip.llvmName).c_str(), generation_ >= Generation::Gfx10 ? wave : "");
    if (!context_) throw std::runtime_error(fmt::format("LLVM has no disassembler for {}", chip.llvmName));
}

LlvmPrinter::~LlvmPrinter() { module_.close(context_); }

size_t LlvmPrinter::print(std::span<const uint32_t> words, std::string& text) const {
    if (hasReservedSelector(generation_, words)) return 0;
    char buffer[512];
    const size_t bytes = module_.print(context_, words.data(), words.size(), buffer, sizeof buffer);
    if (bytes == 0) return 0;
    std::string_view line = buffer;
    // LLVM marks an operand that cannot be with a comment.
    if (line.find_first_of("/;") != line.npos) return 0;
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    text = line.substr(0, line.find_last_not_of(' ') + 1);
    return bytes / 4;
}

}  // namespace gpuscope::decode
