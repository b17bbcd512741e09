// Catalyst's OpenCL 1.2 binaries. The outer ELF file has, for each kernel, a text of metadata and an inner ELF file
// with AMD IL and then the machine code. The layout is as CLRadeonExtender's documentation describes it.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "decode/binary/containers.h"
#include "decode/isa/bits.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using Kind = KernelArgument::Kind;

// Catalyst's code names, where they are not Mesa's.
std::string chipOf(std::string_view device) {
    constexpr std::pair<std::string_view, std::string_view> kNames[] = {
        {"capeverde", "verde"}, {"spectre", "kaveri"},      {"spooky", "kaveri"},   {"kalindi", "kabini"},
        {"mullins", "kabini"},  {"ellesmere", "polaris10"}, {"baffin", "polaris11"}};
    const auto found = std::ranges::find(kNames, device, [](const auto& row) { return row.first; });
    return std::string(found == std::end(kNames) ? device : found->second);
}

uint32_t numberOf(std::string_view field) { return uint32_t(leadingNumber(field).value_or(0)); }

// ";value:NAME:TYPE:COUNT:CB:OFFSET", ";pointer:NAME:TYPE:COUNT:CB:OFFSET:SPACE:..." and
// ";image:NAME:SHAPE:ACCESS:ID:CB:OFFSET".
std::optional<KernelArgument> argumentOf(const std::vector<std::string_view>& fields) {
    KernelArgument argument{std::string(fields[1]), std::string(fields[2])};
    if (fields[0] == ";value") {
        argument.offset = numberOf(fields[5]);
    } else if (fields[0] == ";counter") {
        argument.offset = numberOf(fields[5]);
        argument.type = "counter32_t";
    } else if (fields[0] == ";image" && fields.size() > 6) {
        argument.kind = Kind::Image;
        argument.offset = numberOf(fields[6]);
        argument.size = 32;
    } else if (fields[0] == ";pointer" && fields.size() > 6) {
        argument.kind = fields[6] == "hl"                 ? Kind::LocalPointer
                        : isAnyOf(fields[6], {"c", "hc"}) ? Kind::ConstantPointer
                                                          : Kind::GlobalPointer;
        argument.offset = numberOf(fields[5]);
        argument.size = 4;
    } else {
        return std::nullopt;
    }
    return argument;
}

// A value takes 16 bytes for each four components, or each two of 64 bits.
uint32_t sizeOfValue(std::string_view type, uint32_t count) {
    if (type == "struct") return count;
    return count * (type == "double" || type.ends_with("64") ? 8 : 4);
}

void readMetadata(std::string_view metadata, CodeObject& object, Kernel& kernel) {
    std::vector<KernelArgument>& list = kernel.arguments.list;
    for (std::string_view line : split(metadata, '\n')) {
        const std::vector<std::string_view> fields = split(line, ':');
        if (fields.size() < 2) continue;
        if (fields[0] == ";device") object.processor = chipOf(fields[1]);
        if (fields.size() < 3) continue;
        if (fields[0] == ";memory" && fields[1] == "hwlocal") kernel.allocation->ldsBytes = numberOf(fields[2]);
        if (fields[0] == ";cws" && fields.size() > 3)
            kernel.allocation->groupItems = numberOf(fields[1]) * numberOf(fields[2]) * numberOf(fields[3]);
        if (fields[0] == ";reflection" && numberOf(fields[1]) < list.size()) {
            KernelArgument& argument = list[numberOf(fields[1])];
            argument.type = fields[2];
            if (argument.type == "sampler_t") argument.kind = Kind::Sampler;
        }
        std::optional<KernelArgument> argument = fields.size() > 5 ? argumentOf(fields) : std::nullopt;
        if (!argument) continue;
        if (argument->size == 0)
            argument->size = fields[0] == ";value" ? sizeOfValue(fields[2], numberOf(fields[3])) : 4;
        list.push_back(std::move(*argument));
    }
}

// The PROGINFO note: pairs of a key and a value.
void readProgramInfo(std::string_view note, Kernel& kernel) {
    constexpr uint32_t kUserElementCount = 0x80001000;  // Then four words each: class, slot, first SGPR, count.
    constexpr uint32_t kVgprs = 0x80001041;
    constexpr uint32_t kSgprs = 0x80001042;
    constexpr uint32_t kScratchWords = 0x80001045;
    constexpr uint32_t kConstantBuffer = 2;
    constexpr uint32_t kConstantBufferTable = 0x14;
    std::map<uint32_t, uint32_t> values;
    for (size_t at = 0; at + 8 <= note.size(); at += 8) values[wordAt(note, at)] = wordAt(note, at + 4);
    kernel.allocation->vgprs = values[kVgprs];
    kernel.allocation->sgprs = values[kSgprs] + 2;  // VCC
    kernel.allocation->scratchBytesPerWave = values[kScratchWords] * 4 * 64;
    for (uint32_t i = 0; i < std::min(values[kUserElementCount], 16u); ++i) {
        const uint32_t first = kUserElementCount + 1 + 4 * i;
        const bool isArgumentBuffer = values[first] == kConstantBuffer && values[first + 1] == 1;
        if (!isArgumentBuffer && values[first] != kConstantBufferTable) continue;
        using enum KernelArguments::Access;
        kernel.arguments.access = isArgumentBuffer ? Descriptor : DescriptorTable;
        kernel.arguments.sgpr = uint16_t(bits(values[first + 2], 0, 4));
        if (isArgumentBuffer) return;
    }
}

}  // namespace

std::optional<CodeObject> readCatalystBinary(const ElfFile& elf) {
    constexpr uint32_t kProgramInfoNote = 1;
    std::map<std::string_view, std::string_view> parts;
    for (const ElfFile::Symbol& symbol : elf.symbols)
        if (symbol.name.starts_with("__OpenCL_")) parts[symbol.name.substr(9)] = symbol.bytes;
    if (parts.empty()) return std::nullopt;
    CodeObject object{.compiler = "Catalyst"};
    std::string_view version = after(elf.sectionBytes(".comment"), "@(#) ");
    if (!version.empty()) object.compiler += fmt::format(", {}", trim(takeUntil(version, '\0')));
    for (const auto& [part, bytes] : parts) {
        if (!part.ends_with("_kernel") || !isElf(bytes)) continue;
        const ElfFile inner(bytes);
        Kernel kernel{std::string(part.substr(0, part.size() - 7)), wordsOf(inner.sectionBytes(".text")), Allocation{}};
        for (const ElfNote& note : notesOf(inner.noteSegments.empty() ? "" : inner.noteSegments.back()))
            if (note.type == kProgramInfoNote) readProgramInfo(note.contents, kernel);
        if (const auto metadata = parts.find(kernel.name + "_metadata"); metadata != parts.end())
            readMetadata(metadata->second, object, kernel);
        object.kernels.push_back(std::move(kernel));
    }
    if (object.kernels.empty()) throw std::runtime_error("the Catalyst binary holds no machine code");
    return object;
}

}  // namespace gpuscope::decode
