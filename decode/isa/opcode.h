// What all instructions of one name share: their class, their memory access and their effect on control flow.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpuscope::decode {

enum class InstructionClass : uint8_t {
    ScalarAlu,
    VectorAlu,
    ScalarMemory,
    VectorMemory,
    Image,
    Lds,
    Interpolation,
    Export,
    Branch,
    Wait,
    Control,
    Data,  // Bytes that are no instruction.
};

enum class Flow : uint8_t {
    Next,
    Branch,  // To the target or to the next.
    Jump,    // To the target; with none, to an address in registers.
    Call,
    End,
};

enum class MemoryOperation : uint8_t { None, Load, Store, Atomic, Sample, Query };
enum class AddressSpace : uint8_t { None, Constant, Buffer, Global, Flat, Scratch, Lds, Image };

struct Opcode {
    std::string name;  // Without _e32, _e64, _sdwa or _dpp.
    InstructionClass type = InstructionClass::Data;
    Flow flow = Flow::Next;
    MemoryOperation memory = MemoryOperation::None;
    AddressSpace space = AddressSpace::None;
    uint8_t accessBytes = 0;  // For one lane; 0 where a format or a mask decides.

    // How GCN assembly uses its operands. The VLIW decoder marks operands itself.
    uint8_t destinations = 0;
    bool accumulates = false;  // The destination is read too.
    bool partial = false;      // The destination keeps some of its bits or lanes.
    bool readsScc = false;
    bool writesScc = false;
    bool readsVcc = false;
    bool readsM0 = false;
    bool readsExec = false;
    bool writesExec = false;
};

// The entry for a GCN or RDNA mnemonic.
const Opcode& gcnOpcode(std::string_view mnemonic);
const Opcode& dataOpcode();

// One line on what it does; empty for the few that have none.
std::string describe(const Opcode& opcode);

std::string_view nameOf(InstructionClass type);
std::string_view nameOf(MemoryOperation operation);
std::string_view nameOf(AddressSpace space);

}  // namespace gpuscope::decode
