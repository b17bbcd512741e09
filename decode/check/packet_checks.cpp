#include "decode/check/packet_checks.h"

#include <fmt/core.h>

#include "decode/packets/hardware_draw.h"
#include "decode/packets/memory_access.h"

namespace gpuscope::decode {
namespace {

void checkForm(const Packet& packet, Findings& findings) {
    const auto add = [&](Rule rule, const char* field, const char* fix) {
        findings.push_back({rule, field, describeFault(packet), fix});
    };
    switch (packet.fault) {
    case PacketFault::None:
    case PacketFault::UnreadableBuffer: return;  // Its address is checked like any other.
    case PacketFault::Truncated:
        return add(
            Rule::TruncatedPacket, "COUNT",
            "correct the count, or the size with which the buffer was submitted; the GPU waits for the missing words");
    case PacketFault::BadType:
        return add(Rule::PacketType, "TYPE", "check the count of the packet before: this word may be part of its body");
    case PacketFault::UnknownOpcode:
        return add(Rule::UnknownOpcode, "OPCODE",
                   "use this generation's opcode, and check the count of the packet before");
    case PacketFault::BadLength:
        return add(Rule::PacketLength, "COUNT", "set COUNT to the number of words after the header, less one");
    case PacketFault::RegisterOutOfRange:
        return add(Rule::RegisterRange, "REG_OFFSET",
                   "give the offset in words from the start of the range, with the SET_* opcode of that range");
    case PacketFault::EndlessChain:
        return add(Rule::EndlessChain, "IB_BASE_ADDR",
                   "end the chain, and call other buffers only from the submitted one");
    }
}

// Up to Cayman the kernel runs the compute ring on the graphics engine.
void checkRing(const Packet& packet, Ring ring, Findings& findings) {
    if (ring != Ring::Compute || packet.table->generation() < Generation::Gfx7) return;
    if (launchKind(packet) != LaunchKind::Draw && !packet.is("SET_CONTEXT_REG") && !packet.is("CLEAR_STATE")) return;
    findings.push_back({Rule::WrongRing, "OPCODE",
                        fmt::format("{} is on a compute ring, whose engine has no graphics state", packet.name()),
                        "submit it to the graphics ring"});
}

}  // namespace

void checkPacket(const Packet& packet, Ring ring, const Surroundings& around, Findings& findings) {
    checkForm(packet, findings);
    checkRing(packet, ring, findings);
    for (const MemoryAccess& access : memoryAccesses(packet)) {
        checkAlignment(access.field, access.address, access.alignment, findings);
        checkRange(around, access.field, access.address, access.bytes, findings);
    }
}

}  // namespace gpuscope::decode
