// The types of the debugger's values, and the formats that they are shown in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gpuscope::decode::debug {

enum class Space : uint8_t { Global, Lds };

// Raw bits, as of a register, take their kind from where they are used.
enum class Kind : uint8_t { Raw, Unsigned, Signed, Float };

// Of a pointer, the first three describe what it points at.
struct Type {
    Kind kind = Kind::Raw;
    uint8_t bytes = 4;  // Of one component.
    uint8_t components = 1;
    bool isPointer = false;
    Space space = Space::Global;

    // A vector of three takes the room of four.
    uint32_t stride() const { return uint32_t{bytes} * (components == 3 ? 4 : components); }
    std::string name() const;
};

// "float4", "uchar", "unsigned int".
std::optional<Type> typeNamed(std::string_view name);

// `bits` holds one component, as memory would.
int64_t integerOf(const Type& type, uint64_t bits);
double floatOf(const Type& type, uint64_t bits);
uint64_t bitsOfFloat(const Type& type, double value);

struct NumberFormat {
    std::string_view name;
    Kind kind;  // Raw is shown in hexadecimal.
    uint8_t bytes;
    uint8_t columns;  // That nearly all values fit.
    bool isBinary = false;

    std::string text(uint64_t bits) const;
    // Of `size` bytes, the lowest first, with spaces between.
    std::string textOfAll(uint64_t bits, unsigned size) const;
};

// The first is hexadecimal words.
std::span<const NumberFormat> numberFormats();
// The one that shows a component of the type.
const NumberFormat& formatOf(const Type& type);
// A name from that list, or gdb's letters: x, d, u, f or t, and b, h, w or g for a size other than the type's. Throws.
const NumberFormat& formatNamed(std::string_view name, const Type& type);

}  // namespace gpuscope::decode::debug
