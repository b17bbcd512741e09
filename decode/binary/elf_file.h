// The parts of an ELF file in memory that kernels are read from, through libelf.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Dwarf;
struct Elf;

namespace gpuscope::decode {

class ElfFile {
public:
    struct Section {
        std::string_view name;
        uint32_t type = 0;
        uint64_t address = 0;
        std::string_view bytes;
    };

    struct Symbol {
        std::string_view name;
        uint8_t type = 0;
        size_t section = 0;
        uint64_t value = 0;
        std::string_view bytes;  // Empty when they are not in the file.
    };

    struct LineRow {
        uint64_t address = 0;
        std::string_view file;
        uint32_t line = 0;
    };

    // `bytes` must outlive it. Throws for a file that is cut short or is no ELF.
    explicit ElfFile(std::string_view bytes);

    // Of the last section of that name; empty when there is none.
    std::string_view sectionBytes(std::string_view name) const;
    // The DWARF line table, with one row for an address and in their order; empty when there is none.
    std::vector<LineRow> lineTable() const;

    uint16_t machine = 0;
    uint32_t flags = 0;
    std::vector<Section> sections;
    std::vector<Symbol> symbols;
    std::vector<std::string_view> noteSegments;

private:
    std::string copy_;  // libelf may write to its image.
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
};

struct ElfNote {
    uint32_t type = 0;
    std::string_view contents;
};

std::vector<ElfNote> notesOf(std::string_view bytes);

// Little-endian, and 0 past the end.
uint32_t wordAt(std::string_view bytes, size_t offset);
std::vector<uint32_t> wordsOf(std::string_view bytes);

}  // namespace gpuscope::decode
