// What each PM4 opcode is, by tables/packets.txt, for the shim, which cannot link the RegisterTable that has the rest.
#pragma once

#include <array>

#include "decode/registers/table_text.h"

namespace gpuscope::decode {

struct Pm4Opcode {
    std::string_view name;  // Empty where the generation has no such packet.
    PacketWork work = PacketWork::None;
};

inline std::array<Pm4Opcode, 256> pm4Opcodes(Generation generation) {
    constexpr std::string_view kPackets =
#include "decode/registers/packets.inc"
        ;
    std::array<Pm4Opcode, 256> opcodes;
    for (const table_text::Tokens tokens : table_text::statements(kPackets, generation)) {
        if (tokens[0] == "pm4") opcodes.at(table_text::number(tokens[1], 16)) = {tokens[2], table_text::workOf(tokens)};
    }
    return opcodes;
}

}  // namespace gpuscope::decode
