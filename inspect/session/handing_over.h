// Descriptors that a worker is to start with.
#pragma once

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "capture/recorder/file_descriptor.h"

namespace gpuscope::inspect {

// Owns `fd`, moved above the numbers that a worker expects, so that handing one over cannot close another.
inline capture::FileDescriptor forHandingOver(int fd) {
    const capture::FileDescriptor low(fd);
    capture::FileDescriptor high(fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 10));
    if (!high) throw std::runtime_error(fmt::format("cannot prepare a worker: {}", std::strerror(errno)));
    return high;
}

}  // namespace gpuscope::inspect
