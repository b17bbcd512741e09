#include "vgpu/shim/device_link.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "vgpu/shim/device_file.h"

namespace gpuscope::vgpu {
namespace {

std::string devicePath() {
    Dl_info shim{};
    dladdr(reinterpret_cast<void*>(&devicePath), &shim);
    const std::string path = shim.dli_fname;
    return path.substr(0, path.rfind('/') + 1) + "gpuscope-device";
}

std::vector<char*> environmentWithoutHooks() {
    std::vector<char*> kept;
    for (char** entry = environ; entry && *entry; ++entry) {
        if (!std::string_view(*entry).starts_with("LD_PRELOAD=")) kept.push_back(*entry);
    }
    kept.push_back(nullptr);
    return kept;
}

}  // namespace

DeviceLink::~DeviceLink() {
    if (socket_ >= 0) close(socket_);
}

std::optional<std::string> DeviceLink::start(const decode::Chip& chip, int memory) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return std::string("its process cannot be connected: ") + std::strerror(errno);
    // Its own open, so that it does not keep the program's alive; above both targets, so that no dup2 overwrites it.
    const int own = openAgain(memory);
    const int memoryCopy = fcntl(own < 0 ? memory : own, F_DUPFD_CLOEXEC, kDeviceMemory + 1);
    close(own);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], kDeviceSocket);
    posix_spawn_file_actions_adddup2(&actions, memoryCopy, kDeviceMemory);
    posix_spawn_file_actions_addclosefrom_np(&actions, (getenv(kHoldVariable) ? kDeviceHold : kDeviceMemory) + 1);
    std::string path = devicePath(), name(chip.name);
    char* const arguments[] = {path.data(), name.data(), nullptr};
    pid_t child = 0;
    const int error = posix_spawn(&child, path.c_str(), &actions, nullptr, arguments, environmentWithoutHooks().data());
    posix_spawn_file_actions_destroy(&actions);
    close(memoryCopy);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return path + " cannot be started: " + std::strerror(error);
    }
    // It forks and leaves at once, so that the program has no child that it does not know of.
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    if (socket_ >= 0) close(socket_);
    socket_ = ends[0];
    owner_ = getpid();
    return std::nullopt;
}

std::optional<std::string> DeviceLink::run(const decode::Chip& chip, int memory, const Submission& submission) {
    if (owner_ != getpid()) {
        if (auto failure = start(chip, memory)) return failure;
    }
    std::string cause;
    if (!sendSubmission(socket_, submission) || !receiveMessage(socket_, cause))
        return "its process, gpuscope-device, has ended";
    return cause.empty() ? std::nullopt : std::optional(cause);
}

}  // namespace gpuscope::vgpu
