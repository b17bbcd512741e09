// What the shim and the device process say to each other. Each message is a count and that many items.
//
// A submission is a message for each of its members. The answer is one: the characters of why the device is lost, or
// none.
#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include "vgpu/commands/command_processor.h"

namespace gpuscope::vgpu {

using decode::kDeviceHold;
using decode::kDeviceMemory;
using decode::kDeviceSocket;
using decode::kHoldVariable;

// Calls `transfer` until it has taken all the bytes. False when the other side has gone.
template <class Byte, class Transfer>
bool transferAll(std::span<Byte> bytes, Transfer transfer) {
    while (!bytes.empty()) {
        const ssize_t done = transfer(bytes.data(), bytes.size());
        if (done < 0 && errno == EINTR) continue;
        if (done <= 0) return false;
        bytes = bytes.subspan(done);
    }
    return true;
}

template <class Items>
bool sendMessage(int socket, const Items& items) {
    const auto put = [&](const std::byte* data, size_t size) { return send(socket, data, size, MSG_NOSIGNAL); };
    const uint64_t count = items.size();
    return transferAll<const std::byte>(std::as_bytes(std::span(&count, 1)), put) &&
           transferAll<const std::byte>(std::as_bytes(std::span(items)), put);
}

template <class Items>
bool receiveMessage(int socket, Items& items) {
    const auto get = [&](std::byte* data, size_t size) { return recv(socket, data, size, 0); };
    uint64_t count = 0;
    if (!transferAll<std::byte>(std::as_writable_bytes(std::span(&count, 1)), get)) return false;
    items.resize(count);
    return transferAll<std::byte>(std::as_writable_bytes(std::span(items)), get);
}

struct Submission {
    enum class Engine : uint8_t { Pm4, Dma };

    Engine engine = Engine::Pm4;
    Unexecutable unexecutable = Unexecutable::LosesDevice;
    std::vector<MappedRange> ranges;  // By address.
    std::vector<CommandBuffer> buffers;
    // The radeon interface has its commands in no buffer. These are their words, and where each relocation leads.
    std::vector<uint32_t> words;
    std::vector<uint64_t> relocations;
};

inline bool sendSubmission(int socket, const Submission& sent) {
    return sendMessage(socket, std::array{uint8_t(sent.engine), uint8_t(sent.unexecutable)}) &&
           sendMessage(socket, sent.ranges) && sendMessage(socket, sent.buffers) && sendMessage(socket, sent.words) &&
           sendMessage(socket, sent.relocations);
}

inline bool receiveSubmission(int socket, Submission& received) {
    std::vector<uint8_t> kinds;
    if (!receiveMessage(socket, kinds) || kinds.size() != 2) return false;
    received.engine = Submission::Engine(kinds[0]);
    received.unexecutable = Unexecutable(kinds[1]);
    return receiveMessage(socket, received.ranges) && receiveMessage(socket, received.buffers) &&
           receiveMessage(socket, received.words) && receiveMessage(socket, received.relocations);
}

}  // namespace gpuscope::vgpu
