// The DRM hook's entry points. It sees only ioctls, so a virtual chip and a physical one look alike.
#include <dlfcn.h>
#include <drm.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <string_view>

#include "capture/guest/drm/watched_device.h"

namespace gpuscope::capture::drm {
namespace {

struct OpenFile {
    std::pair<dev_t, ino_t> identity;
    std::shared_ptr<WatchedDevice> device;  // Null for another vendor's.
};

struct State {
    std::mutex mutex;
    // By descriptor, not by inode: each open of a real device node has its own handles.
    std::unordered_map<int, OpenFile> files;
};

// Never destroyed, since drivers submit while the program exits. A forked child starts over.
State*& state() {
    static State* current = [] {
        pthread_atfork(nullptr, nullptr, [] { state() = new State; });
        return new State;
    }();
    return current;
}

int callNext(int fd, unsigned long command, void* argument) {
    static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"));
    return next(fd, command, argument);
}

std::unique_ptr<WatchedDevice> watch(int fd) {
    Device device{};
    drm_version version{.name_len = sizeof device.driver - 1,
                        .name = device.driver,
                        .desc_len = sizeof device.description - 1,
                        .desc = device.description};
    if (nextIoctl(fd, DRM_IOCTL_VERSION, &version)) return nullptr;
    const std::string_view driver = device.driver;
    return driver == "amdgpu" ? watchAmdgpu(fd, device) : driver == "radeon" ? watchRadeon(fd, device) : nullptr;
}

bool isOfInterest(unsigned long command, const void* argument) {
    if (_IOC_TYPE(command) != DRM_IOCTL_BASE || !argument) return false;
    const unsigned number = _IOC_NR(command);
    return (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END) || number == _IOC_NR(DRM_IOCTL_GEM_CLOSE) ||
           number == _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE) || number == _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT);
}

int observe(int fd, unsigned long command, void* argument) {
    struct stat status{};
    if (!isOfInterest(command, argument) || !channelOpen() || fstat(fd, &status) != 0)
        return callNext(fd, command, argument);

    const int errnoBefore = errno;
    std::unique_lock lock(state()->mutex);
    OpenFile& file = state()->files[fd];
    if (const std::pair identity(status.st_dev, status.st_ino); file.identity != identity) file = {identity, watch(fd)};
    const std::shared_ptr<WatchedDevice> device = file.device;
    if (!device) {
        lock.unlock();
        return callNext(fd, command, argument);
    }
    const int error = device->handle({fd, command, argument, lock});
    errno = error ? error : errnoBefore;
    return error ? -1 : 0;
}

}  // namespace

int nextIoctl(int fd, unsigned long command, void* argument) { return callNext(fd, command, argument) < 0 ? errno : 0; }

bool copiesMemory() {
    static const bool copies = [] {
        const char* value = std::getenv(kMemoryVariable);
        return value && *value == '1';
    }();
    return copies;
}

uint64_t newNumber() {
    static uint64_t last = 0;  // Guarded by the state's mutex.
    return ++last;
}

}  // namespace gpuscope::capture::drm

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int ioctl(int fd, unsigned long command, ...) noexcept {
    va_list rest;
    va_start(rest, command);
    void* argument = va_arg(rest, void*);
    va_end(rest);
    return gpuscope::capture::drm::observe(fd, command, argument);
}

// A replay worker calls this once the GPU has finished a call. `event` is negative when the call is not an event.
extern "C" [[gnu::visibility("default")]] void gpuscopeMarkCall(uint64_t call, int64_t event) {
    namespace drm = gpuscope::capture::drm;
    drm::send(drm::Mark{call, event, lseek(STDERR_FILENO, 0, SEEK_CUR)});
}

// And this before it gives up the right to connect to anything.
extern "C" [[gnu::visibility("default")]] void gpuscopeOpenChannel() { gpuscope::capture::channelOpen(); }
