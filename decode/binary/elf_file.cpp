#include "decode/binary/elf_file.h"

#include <elfutils/libdw.h>
#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <stdexcept>

namespace gpuscope::decode {
namespace {

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
    return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : std::string_view();
}

std::string_view stringAt(Elf* elf, size_t section, size_t offset) {
    const char* text = elf_strptr(elf, section, offset);
    return text ? text : "";
}

[[noreturn]] void refuse(std::string_view cause) {
    throw std::runtime_error(fmt::format("the ELF file is damaged or cut short: {}", cause));
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : copy_(bytes), elf_(nullptr, elf_end), dwarf_(nullptr, dwarf_end) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(copy_.data(), copy_.size()));
    Elf* elf = elf_.get();
    GElf_Ehdr header;
    size_t names = 0;
    if (!elf || !gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names) != 0) refuse(elf_errmsg(-1));
    machine = header.e_machine;
    flags = header.e_flags;

    // Parts may share bytes, as a function and its alias do. Without a bound, the work could be the size squared.
    auto counted = [left = 16 * bytes.size()](std::string_view part) mutable {
        if (part.size() > left) refuse("its parts overlap many times");
        left -= part.size();
        return part;
    };
    sections.emplace_back();
    bool readsDwarf = true;
    Elf_Scn* symbolTable = nullptr;
    GElf_Shdr section;
    for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf, each));) {
        if (!gelf_getshdr(each, &section)) refuse(elf_errmsg(-1));
        sections.push_back({counted(stringAt(elf, names, section.sh_name)), section.sh_type, section.sh_addr,
                            counted(slice(bytes, section.sh_offset, section.sh_size))});
        // libdw would open the file that this names.
        readsDwarf &= sections.back().name.find("gnu_debugaltlink") == std::string_view::npos;
        if (section.sh_type == SHT_SYMTAB || (section.sh_type == SHT_DYNSYM && !symbolTable)) symbolTable = each;
    }
    if (sections.size() == 1) refuse("it has no sections");
    if (readsDwarf) dwarf_.reset(dwarf_begin_elf(elf, DWARF_C_READ, nullptr));

    GElf_Sym symbol;
    Elf_Data* data = symbolTable && gelf_getshdr(symbolTable, &section) ? elf_getdata(symbolTable, nullptr) : nullptr;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); ++i) {
        if (symbol.st_shndx >= sections.size()) continue;
        const Section& home = sections[symbol.st_shndx];
        symbols.push_back({counted(stringAt(elf, section.sh_link, symbol.st_name)),
                           uint8_t(GELF_ST_TYPE(symbol.st_info)), symbol.st_shndx, symbol.st_value,
                           counted(slice(home.bytes, symbol.st_value - home.address, symbol.st_size))});
    }
    GElf_Phdr segment;
    for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment); ++i)
        if (segment.p_type == PT_NOTE) noteSegments.push_back(slice(bytes, segment.p_offset, segment.p_filesz));
}

std::string_view ElfFile::sectionBytes(std::string_view name) const {
    const auto found = std::ranges::find(sections.rbegin(), sections.rend(), name, &Section::name);
    return found == sections.rend() ? std::string_view() : found->bytes;
}

std::vector<ElfFile::LineRow> ElfFile::lineTable() const {
    std::vector<LineRow> rows;
    Dwarf_CU* unit = nullptr;
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    for (Dwarf_Off at = 0;
         dwarf_ && dwarf_next_lines(dwarf_.get(), at, &at, &unit, nullptr, nullptr, &lines, &count) == 0;) {
        for (size_t i = 0; i < count; ++i) {
            Dwarf_Line* row = dwarf_onesrcline(lines, i);
            const char* file = dwarf_linesrc(row, nullptr, nullptr);
            Dwarf_Addr address = 0;
            int line = 0;
            if (file && dwarf_lineaddr(row, &address) == 0 && dwarf_lineno(row, &line) == 0)
                rows.push_back({address, {file, strnlen(file, PATH_MAX)}, uint32_t(line)});
        }
    }
    std::ranges::stable_sort(rows, {}, &LineRow::address);
    const auto isAtSamePlace = [](const LineRow& a, const LineRow& b) { return a.address == b.address; };
    rows.erase(rows.begin(), std::unique(rows.rbegin(), rows.rend(), isAtSamePlace).base());
    return rows;
}

std::vector<ElfNote> notesOf(std::string_view bytes) {
    const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
    std::vector<ElfNote> notes;
    for (uint64_t at = 0; at + 12 <= bytes.size();) {
        const uint64_t contents = at + 12 + padded(wordAt(bytes, at));
        notes.push_back({wordAt(bytes, at + 8), slice(bytes, contents, wordAt(bytes, at + 4))});
        at = contents + padded(wordAt(bytes, at + 4));
    }
    return notes;
}

uint32_t wordAt(std::string_view bytes, size_t offset) {
    uint32_t word = 0;
    if (!slice(bytes, offset, 4).empty()) std::memcpy(&word, &bytes[offset], 4);
    return word;
}

std::vector<uint32_t> wordsOf(std::string_view bytes) {
    std::vector<uint32_t> words(bytes.size() / 4);
    if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * 4);
    return words;
}

}  // namespace gpuscope::decode
