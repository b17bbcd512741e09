// Fills a RegisterTable from the text of tables/, whose format docs/packets.md describes.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "decode/registers/register_table.h"

namespace gpuscope::decode {

class TableReader {
public:
    explicit TableReader(RegisterTable& table) : table_(table) {}

    // The table keeps views of `text`. A mistake in it throws std::logic_error.
    void read(std::string_view text);

private:
    using Tokens = std::span<const std::string_view>;

    void readEnum(Tokens tokens);
    void readRegister(Tokens tokens);
    void readFieldsOfRegisters(Tokens tokens);
    void readWord(Tokens tokens);
    void readClearState(Tokens tokens);
    void readPm4(Tokens tokens);
    void readDma(Tokens tokens);
    void readPacket(PacketFormat& packet, Tokens tokens);
    void readPacketWords(PacketFormat& packet, Tokens tokens);
    void assignFields(WordFormat& word, Tokens tokens);
    Field readField(std::string_view token) const;
    const WordFormat& wordNamed(std::string_view name) const;

    RegisterTable& table_;
    std::unordered_map<std::string_view, std::span<const EnumValue>> enums_;
    // Words that borrow the fields of a register further down.
    std::unordered_map<WordFormat*, std::string_view> borrowers_;
};

}  // namespace gpuscope::decode
