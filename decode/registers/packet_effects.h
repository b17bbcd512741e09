// What a packet does besides setting state, as its line in the tables says.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpuscope::decode {

// Other is whatever else a program could notice: a write to memory, an atomic, a condition on later packets.
enum class PacketWork : uint8_t { None, Draw, Dispatch, Other };

// One range of memory that a packet may reach. Fields are given by name.
struct AccessRule {
    struct Size {
        uint32_t bytes = 0;
        uint32_t bytesEach = 0;       // More, for each that is counted.
        std::string_view countField;  // Without one, the packet's data words are counted.
    };
    struct Condition {
        std::string_view field;
        std::vector<uint32_t> values;  // The field has one of these or, when negated, none.
        bool isNegated = false;
    };

    std::string_view address;
    bool writes = false;
    Size size;
    uint32_t alignment = 1;
    std::vector<Condition> conditions;  // All must hold.
};

}  // namespace gpuscope::decode
