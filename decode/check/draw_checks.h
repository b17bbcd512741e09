// What can be wrong with a draw or a dispatch: its shaders, what they are given, and what they read and write.
#pragma once

#include <map>

#include "decode/check/addresses.h"
#include "decode/isa/program.h"
#include "decode/packets/hardware_draw.h"

namespace gpuscope::decode {

// It keeps the shaders that it has decoded, since most draws use the same few.
class DrawChecker {
public:
    explicit DrawChecker(const Chip& chip) : chip_(chip) {}

    void check(const HardwareDraw& draw, const Surroundings& around, Findings& findings);

private:
    struct Shader {
        Program program;
        uint32_t vectorRegisters;
        uint32_t scalarRegisters;
    };

    // Null when its code was not recorded.
    const Shader* shaderOf(const ShaderLaunch& launch, const GpuMemory& memory);
    void checkShader(const HardwareDraw& draw, const ShaderLaunch& launch, const Surroundings& around,
                     Findings& findings);

    Chip chip_;
    std::map<GpuAddress, Shader> shaders_;
};

}  // namespace gpuscope::decode
