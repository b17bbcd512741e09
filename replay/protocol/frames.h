// What travels on a worker's socket: a size of 64 bits, and that many bytes. False means that the other side has gone.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <vector>

namespace gpuscope::replay {

constexpr uint64_t kLargestFrame = uint64_t{16} << 30;

inline bool writeAll(int fd, const void* data, size_t size) {
    for (const auto* at = static_cast<const char*>(data); size;) {
        const ssize_t done = TEMP_FAILURE_RETRY(::send(fd, at, size, MSG_NOSIGNAL));
        if (done <= 0) return false;
        at += done;
        size -= done;
    }
    return true;
}

inline bool readAll(int fd, void* data, size_t size) {
    for (auto* at = static_cast<char*>(data); size;) {
        const ssize_t done = TEMP_FAILURE_RETRY(read(fd, at, size));
        if (done <= 0) return false;
        at += done;
        size -= done;
    }
    return true;
}

template <class Byte>
bool writeFrame(int fd, const std::vector<Byte>& bytes) {
    const uint64_t size = bytes.size();
    return writeAll(fd, &size, sizeof size) && writeAll(fd, bytes.data(), size);
}

template <class Byte>
bool readFrame(int fd, std::vector<Byte>& bytes) {
    uint64_t size = 0;
    if (!readAll(fd, &size, sizeof size) || size > kLargestFrame) return false;
    bytes.resize(size);
    return readAll(fd, bytes.data(), size);
}

}  // namespace gpuscope::replay
