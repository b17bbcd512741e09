// The debugger's state in words, as the command line and the window both show it.
#pragma once

#include "inspect/debug/debugger.h"

namespace gpuscope::inspect {

// "5,3,0", as --item takes it.
std::string textOf(const debug::Triple& item);
// "running", "at a barrier", "ended".
std::string_view nameOf(debug::WaveState state);
// "matmul+0x24, line 12".
std::string placeText(const DebugCode& code, uint64_t address);

// The values that the bytes hold, with spaces between. Bytes too few for the format are shown one by one.
std::string bytesText(std::span<const uint8_t> bytes, const debug::NumberFormat& format);
// In the type's own format. Raw bits are shown in hexadecimal, and as the float or whole number that they look like.
std::string valueText(const debug::Type& type, uint64_t bits);
// The chosen lane's, with all components and with the name of what a pointer points at. Throws when it has none.
std::string valueText(const Debugger& debugger, const debug::Value& value, const debug::NumberFormat* format = nullptr);

// "work-item 5,3,0 wrote product[197] at matmul+0x24, line 19: 0 -> 1.5". With no type, that of the buffer is taken.
std::string touchText(const DebugTarget& target, const debug::Touch& touch,
                      const std::optional<debug::Type>& type = {});
// Why it has stopped. Empty after a plain step or choice.
std::string stopText(const DebugTarget& target, const DebugState& state);

// The word at `at` of a register file. A format of 8 bytes takes the next register too, which is `stride` words on.
uint64_t registerBits(const std::vector<uint32_t>& file, size_t at, size_t stride, const debug::NumberFormat& format);

// The scalar registers that the launch has, by their numbers in decode::sgpr; and those with names, such as EXEC.
std::vector<uint16_t> generalSgprs(const DebugTarget& target);
struct SpecialRegister {
    std::string_view name;
    uint16_t index;
    uint8_t bytes;
};
std::span<const SpecialRegister> specialRegisters();
uint64_t bitsOf(const debug::View& view, const SpecialRegister& special);
bool hasChanged(const DebugState& state, const SpecialRegister& special);

}  // namespace gpuscope::inspect
