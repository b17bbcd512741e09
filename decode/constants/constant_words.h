// The words of a constant buffer, each with the member of a layout that it holds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpuscope::decode {

enum class ScalarKind : uint8_t { Float, Signed, Unsigned, Boolean, Pointer, Opaque };

// A scalar, vector or matrix, or an array of one of these. Structs are flattened: "lights[2].colour".
struct Member {
    std::string name;
    std::string type;  // As in the source: "mat3", "float4".
    ScalarKind kind = ScalarKind::Float;
    uint32_t componentBytes = 4;
    uint32_t rows = 1;  // A vector is one column.
    uint32_t columns = 1;
    uint32_t count = 1;
    uint32_t offset = 0;
    uint32_t arrayStride = 0;
    uint32_t matrixStride = 0;
    bool rowMajor = false;
    bool isArray = false;     // Shows an index even when count is 1.
    bool isImplicit = false;  // The driver adds it; the program does not name it.
    std::string target;       // Of a pointer: what it points at.

    uint64_t offsetOf(uint32_t element, uint32_t column, uint32_t row) const;
    // The offset just past its last byte.
    uint64_t end() const;
};

// Maybe: an instruction reads the buffer at an offset that it computes as it runs.
enum class WordUse : uint8_t { Unknown, Unread, Maybe, Read };

struct ConstantWord {
    uint32_t offset = 0;
    std::optional<uint32_t> value;  // Absent where the memory is not known.
    std::string name;               // "mvp[1].y"; empty for padding, and for what no member explains.
    std::string type;
    std::string text;  // The value as that type. A 64-bit one is given with its low word.
    bool isImplicit = false;
    WordUse use = WordUse::Unknown;
    std::vector<uint32_t> readers;  // Indexes of instructions in the stage's program.
};

// Members may reach past the words. Where two overlap, the word takes the first.
std::vector<ConstantWord> labelWords(std::span<const std::optional<uint32_t>> words, std::span<const Member> members);

std::string_view nameOf(WordUse use);

}  // namespace gpuscope::decode
