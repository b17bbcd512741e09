#include "inspect/debug/engine.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "capture/recorder/child_process.h"
#include "decode/chips/virtual_device.h"
#include "inspect/cancellation.h"
#include "inspect/install_paths.h"
#include "inspect/session/handing_over.h"
#include "replay/protocol/frames.h"

namespace gpuscope::inspect {

using capture::FileDescriptor;
using decode::GpuAddress;

LaunchMemory::LaunchMemory()
    : file_(std::make_shared<FileDescriptor>(forHandingOver(memfd_create("gpuscope-launch", MFD_CLOEXEC)))) {}

std::optional<BufferMapping> LaunchMemory::mappingAt(GpuAddress address) const {
    const uint64_t at = uint64_t(address) & decode::kAddressMask;
    const auto after = std::ranges::upper_bound(mappings_, at, {}, &debug::Mapping::address);
    if (after == mappings_.begin() || at - after[-1].address >= after[-1].size) return std::nullopt;
    // One file is behind all.
    return BufferMapping{1, GpuAddress{uint64_t(address) - (at - after[-1].address)}, after[-1].size,
                         after[-1].fileOffset};
}

template <class Bytes, class Transfer>
size_t LaunchMemory::transfer(GpuAddress address, Bytes bytes, Transfer move) const {
    size_t done = 0;
    for (std::optional<BufferMapping> mapping; done < bytes.size() && (mapping = mappingAt(address + done));) {
        const uint64_t inside = uint64_t(address + done) - uint64_t(mapping->address);
        const ssize_t moved = move(descriptor(), &bytes[done], std::min(bytes.size() - done, mapping->size - inside),
                                   off_t(mapping->offsetInBuffer + inside));
        if (moved <= 0) break;
        done += size_t(moved);
    }
    return done;
}

size_t LaunchMemory::read(GpuAddress address, std::span<std::byte> out) const { return transfer(address, out, pread); }

void LaunchMemory::write(GpuAddress address, std::span<const std::byte> bytes) const {
    if (transfer(address, bytes, pwrite) < bytes.size())
        throw std::runtime_error(fmt::format("the launch's memory at {:#x} cannot be written", uint64_t(address)));
}

DebugEngine::DebugEngine(const decode::Chip& chip) {
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        throw std::runtime_error(fmt::format("the debugger's engine cannot be connected: {}", std::strerror(errno)));
    socket_ = FileDescriptor(ends[0]);
    const FileDescriptor theirs = forHandingOver(ends[1]);
    pid_ = capture::spawn(
        {.command = {privateFile("gpuscope-debug"), std::string(chip.name)},
         .descriptors = {{decode::kDeviceSocket, theirs.get()}, {decode::kDeviceMemory, memory_->descriptor()}}});
}

DebugEngine::~DebugEngine() {
    if (!pid_) return;
    kill(pid_, SIGKILL);
    capture::waitFor(pid_);
}

debug::Reply DebugEngine::ask(const debug::Request& request) {
    std::vector<uint8_t> bytes = bytesOf(request);
    while (replay::writeFrame(socket_.get(), bytes) && replay::readFrame(socket_.get(), bytes)) {
        debug::Reply reply = debug::replyOf(bytes);
        if (!reply.error.empty()) throw std::runtime_error(reply.error);
        if (!reply.isBusy) return reply;
        bytes = {!isCancelled(reply.groupsDone, reply.groups)};
    }
    throw std::runtime_error("the debugger's engine " +
                             (pid_ ? capture::waitFor(std::exchange(pid_, 0)).describe() : "has ended"));
}

}  // namespace gpuscope::inspect
