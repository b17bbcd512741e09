// Something in a command stream that would stall or fault the GPU: what it is, where, and how to put it right.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::decode {

// docs/check.md explains each.
enum class Rule : uint8_t {
    TruncatedPacket,
    PacketType,
    UnknownOpcode,
    PacketLength,
    RegisterRange,
    EndlessChain,
    WrongRing,
    Relocation,
    UnmappedAddress,
    UnlistedBuffer,
    MisalignedAddress,
    BufferOverrun,
    EndlessWait,
    TileMode,
    SurfacePitch,
    SurfaceAlignment,
    SurfaceSize,
    MissingShader,
    ShaderCode,
    VectorRegisters,
    ScalarRegisters,
    RegisterBudget,
    GroupSize,
    LdsSize,
    Scratch,
    PixelInputs,
    Refused,
    Unfinished,
};

// "surface-pitch".
std::string_view nameOf(Rule rule);

struct Finding {
    Rule rule;
    std::string field;  // The packet field, register or descriptor at fault; empty when it is the whole packet.
    std::string problem;
    std::string fix;
};

using Findings = std::vector<Finding>;

}  // namespace gpuscope::decode
