// What a virtual chip (vgpu/) and the code that starts one (inspect/) agree on.
#pragma once

#include "decode/chips/chip.h"

namespace gpuscope::decode {

// What becomes of work that a virtual chip cannot execute. Where it is skipped, so is every dispatch.
enum class Unexecutable : uint8_t { LosesDevice, IsSkipped };

constexpr bool executesShaders(Generation generation) {
    return generation >= Generation::Gfx6 && generation <= Generation::Gfx9;
}

constexpr const char* kChipVariable = "GPUSCOPE_VGPU_CHIP";  // Its name. With none, there is no DRM device at all.
constexpr const char* kSkipVariable = "GPUSCOPE_VGPU_SKIP";  // "1" for Unexecutable::IsSkipped.
constexpr const char* kHoldVariable = "GPUSCOPE_VGPU_HOLD";  // Set where the program is given kDeviceHold.

// The descriptors that the device process and the debugger's engine start with.
constexpr int kDeviceSocket = 3;
constexpr int kDeviceMemory = 4;
// The file in which the device leaves a launch for the debugger. The program has it under the same number.
constexpr int kDeviceHold = 5;

// What DRM_IOCTL_VERSION calls the device. Captures hold it, and it tells their virtual chips from real ones.
constexpr std::string_view kVirtualDescription = "gpuscope virtual chip";

}  // namespace gpuscope::decode
