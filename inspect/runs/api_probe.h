// Finds out whether OpenGL or OpenCL works here, by trying it in a process of its own.
#pragma once

#include <string>

#include "decode/chips/chip.h"

namespace gpuscope::inspect {

enum class ProbedApi : uint8_t { OpenGl, OpenCl };

struct ProbeResult {
    std::string device;
    std::string version;
    std::string problem;  // Empty when it works.
};

// On a virtual chip, or with none on the machine's own driver.
ProbeResult probeApi(ProbedApi api, const decode::Chip* chip);

}  // namespace gpuscope::inspect
