// Layouts are from LLVM's "User Guide for AMDGPU Backend" and from amd_kernel_code_t.h.
#include "decode/binary/code_object.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "decode/binary/containers.h"
#include "decode/isa/bits.h"
#include "decode/isa/name_patterns.h"

namespace gpuscope::decode {
namespace {

using Access = KernelArguments::Access;
using Registers = std::map<uint32_t, uint32_t>;

constexpr uint8_t kHsaKernelSymbol = 10;
constexpr size_t kKernelCodeHeaderBytes = 256;
constexpr uint32_t kMetadataNote = 32;
constexpr uint32_t kLdsAllocation = 0x288e8;  // SQ_LDS_ALLOC
constexpr uint32_t kFirstGcnMachine = 0x20;

// EF_AMDGPU_MACH, from 0.
std::string processorOf(uint32_t flags) {
    static const std::vector<std::string> vliw = expandNames(
        "- r600 r630 rs880 rv{670,710,730,770} cedar cypress juniper redwood sumo barts caicos cayman turks");
    static const std::vector<std::string> gcn = expandNames(
        "gfx{600,601,700,701,702,703,704} - gfx{801,802,803,810,900,902,904,906,908,909,90c,1010,1011,1012,1030,1031} "
        "gfx{1032,1033,602,705,805,1035,1034,90a,940,1100,1013,1150,1103,1036,1101,1102,1200}");
    const uint32_t machine = bits(flags, 0, 8);
    if (machine == 0) return "";
    if (machine < vliw.size()) return vliw[machine];
    return machine - kFirstGcnMachine < gcn.size() ? gcn[machine - kFirstGcnMachine]
                                                   : fmt::format("machine {:#x}", machine);
}

class AmdgpuReader {
public:
    explicit AmdgpuReader(const ElfFile& elf) : elf_(elf), object_{processorOf(elf.flags)}, lines_(elf.lineTable()) {}

    CodeObject read() {
        std::string_view comment = text::after(elf_.sectionBytes(".comment"), std::string_view("\0", 1));
        object_.compiler = text::takeUntil(comment, '\0');
        // An alias, such as R600's "name$local", comes before the function's own name.
        std::map<std::pair<size_t, uint64_t>, const ElfFile::Symbol*> functions;
        for (const ElfFile::Symbol& symbol : elf_.symbols) {
            if (symbol.name.ends_with(".kd"))
                descriptors_[symbol.name.substr(0, symbol.name.size() - 3)] = symbol.bytes;
            if ((symbol.type == STT_FUNC || symbol.type == kHsaKernelSymbol) && !symbol.bytes.empty())
                functions[{symbol.section, symbol.value}] = &symbol;
        }
        const std::vector<Registers> configurations = readConfigurations();
        std::pair<size_t, uint64_t> end;
        for (const auto& [place, symbol] : functions) {
            if (place < end) continue;
            end = {place.first, place.second + symbol->bytes.size()};
            const size_t index = object_.kernels.size();
            addKernel(*symbol, configurations.size() == functions.size() ? configurations[index] : Registers{});
        }
        if (functions.empty()) addKernel({.name = ".text", .bytes = elf_.sectionBytes(".text")}, {});
        for (const ElfFile::Section& section : elf_.sections)
            for (const ElfNote& note : notesOf(section.type == SHT_NOTE ? section.bytes : ""))
                if (note.type == kMetadataNote) addHsaMetadata(object_, note.contents);
        return std::move(object_);
    }

private:
    bool isVliw() const { return bits(elf_.flags, 0, 8) - 1 < kFirstGcnMachine - 1; }
    bool isRdna() const { return object_.processor.starts_with("gfx1"); }

    // Outside HSA, pairs of a register and its value, for one function after another.
    std::vector<Registers> readConfigurations() const {
        constexpr uint32_t kSpilledVgprs = 8;  // Always the last.
        const std::vector<uint32_t> words = wordsOf(elf_.sectionBytes(".AMDGPU.config"));
        std::vector<Registers> all;
        for (size_t i = 0; i + 1 < words.size(); i += 2) {
            if (all.empty() || all.back().contains(words[i]) || all.back().contains(kSpilledVgprs)) all.emplace_back();
            all.back()[words[i]] = words[i + 1];
        }
        return all;
    }

    Allocation allocationOf(uint32_t rsrc1, uint32_t waveSize) const {
        return {waveSize, (bits(rsrc1, 0, 6) + 1) * (waveSize == 32 ? 8 : 4),
                isRdna() ? 0 : (bits(rsrc1, 6, 4) + 1) * 8};
    }

    // The kernel code properties say which user SGPRs there are: the scratch descriptor and two pointers come first.
    static void locateArguments(uint32_t properties, Kernel& kernel) {
        kernel.arguments.access = bits(properties, 3, 1) ? Access::Pointer : Access::Unknown;
        kernel.arguments.sgpr =
            uint16_t(4 * bits(properties, 0, 1) + 2 * bits(properties, 1, 1) + 2 * bits(properties, 2, 1));
    }

    void applyConfiguration(const Registers& registers, Kernel& kernel) const {
        for (const auto& [address, value] : registers) {
            if (address == 4 || address == 8) kernel.spills = kernel.spills.value_or(Spills{});
            if (address == 4) kernel.spills->sgprs = value;
            if (address == 8) kernel.spills->vgprs = value;
            // SPI_SHADER_PGM_RSRC1_* and COMPUTE_PGM_RSRC1; SQ_PGM_RESOURCES_*.
            if ((address & ~0x700u) == 0xb028 || address == 0xb848) kernel.allocation = allocationOf(value, 64);
            if (isVliw() && address > 0x28840 && address < kLdsAllocation)
                kernel.allocation = {.vgprs = bits(value, 0, 8)};
            if (isVliw() && address == kLdsAllocation && kernel.allocation) kernel.allocation->ldsBytes = value * 4;
        }
    }

    void addKernel(const ElfFile::Symbol& symbol, const Registers& configuration) {
        Kernel kernel{std::string(symbol.name)};
        applyConfiguration(configuration, kernel);
        // Of R600's configurations, only a kernel's allocates LDS.
        if (configuration.contains(kLdsAllocation)) kernel.arguments.access = Access::ConstantBuffer;
        size_t start = 0;
        if (const std::string_view header = symbol.bytes; symbol.type == kHsaKernelSymbol) {
            start = std::min(kKernelCodeHeaderBytes, header.size());
            const uint32_t waveSize = isRdna() && bits(wordAt(header, 100), 24, 8) == 5 ? 32 : 64;
            kernel.allocation = allocationOf(wordAt(header, 48), waveSize);
            kernel.allocation->vgprs = bits(wordAt(header, 84), 16, 16);
            kernel.allocation->sgprs = bits(wordAt(header, 84), 0, 16);
            kernel.allocation->scratchBytesPerWave = wordAt(header, 60) * waveSize;
            kernel.allocation->ldsBytes = wordAt(header, 64);
            locateArguments(wordAt(header, 56), kernel);
        } else if (const auto found = descriptors_.find(symbol.name); found != descriptors_.end()) {
            const std::string_view descriptor = found->second;
            const uint32_t waveSize = isRdna() && bits(wordAt(descriptor, 56), 10, 1) ? 32 : 64;
            kernel.allocation = allocationOf(wordAt(descriptor, 48), waveSize);
            kernel.allocation->ldsBytes = wordAt(descriptor, 0);
            kernel.allocation->scratchBytesPerWave = wordAt(descriptor, 4) * waveSize;
            locateArguments(wordAt(descriptor, 56), kernel);
        }
        kernel.words = wordsOf(symbol.bytes.substr(start));
        addSourceRows(symbol.value, start, kernel);
        object_.kernels.push_back(std::move(kernel));
    }

    void addSourceRows(uint64_t address, size_t start, Kernel& kernel) {
        auto row = std::ranges::lower_bound(lines_, address, {}, &ElfFile::LineRow::address);
        for (; row != lines_.end() && row->address - address < start + kernel.words.size() * 4; ++row) {
            const auto [file, isNew] = files_.emplace(row->file, uint32_t(object_.files.size()));
            if (isNew) object_.files.emplace_back(row->file);
            kernel.sourceRows.push_back(
                {uint32_t(std::max(row->address - address, start) - start), file->second, row->line});
        }
    }

    const ElfFile& elf_;
    CodeObject object_;
    std::vector<ElfFile::LineRow> lines_;
    std::map<std::string_view, std::string_view> descriptors_;
    std::map<std::string_view, uint32_t> files_;
};

}  // namespace

bool isElf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

CodeObject readCodeObject(std::string_view bytes) {
    const ElfFile elf(bytes);
    if (elf.machine == EM_AMDGPU) return AmdgpuReader(elf).read();
    if (std::optional<CodeObject> object = readCatalystBinary(elf)) return std::move(*object);
    throw std::runtime_error(
        fmt::format("the ELF file is for machine {}, and holds no code for a Radeon", elf.machine));
}

}  // namespace gpuscope::decode
