// The shim's end of the device process, which runs shaders outside the program.
#pragma once

#include <sys/types.h>

#include "vgpu/commands/device_protocol.h"

namespace gpuscope::vgpu {

class DeviceLink {
public:
    DeviceLink() = default;
    DeviceLink(const DeviceLink&) = delete;
    DeviceLink& operator=(const DeviceLink&) = delete;
    ~DeviceLink();

    // Starts the process on first use, waits for the submission, and returns why the device is lost, if it is.
    std::optional<std::string> run(const decode::Chip& chip, int memory, const Submission& submission);

private:
    std::optional<std::string> start(const decode::Chip& chip, int memory);

    int socket_ = -1;
    pid_t owner_ = 0;  // A forked child starts a device of its own.
};

}  // namespace gpuscope::vgpu
