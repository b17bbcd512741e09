// The C library functions that the shim replaces. They offer one render node and hide the machine's own devices.
#include "vgpu/shim/entry_points.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

#include "vgpu/shim/device_file.h"
#include "vgpu/shim/settings.h"

namespace gpuscope::vgpu {
namespace {

constexpr unsigned kDrmMajor = 226;

// The program's descriptors and mappings share a lock, which the kernel drops with the last of them.
struct OpenFile {
    std::shared_ptr<DeviceFile> device;
    int witness = -1;  // Another open of the file, which can take that lock only then.

    bool isClosed(ino_t inode) const { return inodeOf(witness) == inode && flock(witness, LOCK_EX | LOCK_NB) == 0; }
};

struct OpenFiles {
    std::mutex mutex;
    // By inode, because drivers duplicate their descriptors.
    std::map<std::pair<dev_t, ino_t>, OpenFile> files;
};

// Never destroyed: drivers submit from their own threads, and from destructors, while the program exits.
OpenFiles& openFiles() {
    static auto* const files = new OpenFiles;
    return *files;
}

std::shared_ptr<DeviceFile> deviceFileOf(const struct stat& status) {
    const std::lock_guard lock(openFiles().mutex);
    const auto found = openFiles().files.find({status.st_dev, status.st_ino});
    return found == openFiles().files.end() ? nullptr : found->second.device;
}

int resultOf(int valueOrError) {
    if (valueOrError >= 0) return valueOrError;
    errno = -valueOrError;
    return -1;
}

bool isDevicePath(const char* path) {
    return path && (std::string_view(path).starts_with("/dev/dri/") || std::string_view(path) == "/dev/kfd");
}

int openDevice(std::string_view path, int flags) {
    const decode::Chip* chip = chosenChip();
    if (!chip || path != kRenderNode) return resultOf(-ENOENT);
    const int fd = createTokenFile("gpuscope-vgpu", kDeviceFileBytes);
    if (fd < 0) return resultOf(fd);
    if (!(flags & O_CLOEXEC)) fcntl(fd, F_SETFD, 0);

    struct stat status{};
    fstat(fd, &status);
    const int witness = flock(fd, LOCK_SH) == 0 ? openAgain(fd) : -1;
    const std::lock_guard lock(openFiles().mutex);
    std::erase_if(openFiles().files, [](const auto& entry) {
        return entry.second.isClosed(entry.first.second) && (close(entry.second.witness), true);
    });
    openFiles().files[{status.st_dev, status.st_ino}] = {chip->usesAmdgpu() ? openAmdgpu(*chip) : openRadeon(*chip),
                                                         witness};
    return fd;
}

int openAnything(int folder, const char* path, int flags, mode_t mode) {
    static const auto next = reinterpret_cast<int (*)(int, const char*, int, ...)>(dlsym(RTLD_NEXT, "openat64"));
    return isDevicePath(path) ? openDevice(path, flags) : next(folder, path, flags, mode);
}

int statAnything(const char* path, struct stat* status) {
    if (!isDevicePath(path)) return fstatat(AT_FDCWD, path, status, 0);
    if (!chosenChip() || path != kRenderNode) return resultOf(-ENOENT);
    *status = {};
    status->st_mode = S_IFCHR | 0666;
    status->st_rdev = makedev(kDrmMajor, 128);
    return 0;
}

// GBM wants a character device. Its number stays 0, which leads to no other GPU's entry in sysfs.
int statOpenFile(int fd, struct stat* status) {
    if (fd < 0) return resultOf(-EBADF);
    if (fstatat(fd, "", status, AT_EMPTY_PATH) != 0) return -1;
    if (uint64_t(status->st_size) == kDeviceFileBytes && deviceFileOf(*status)) status->st_mode = S_IFCHR | 0666;
    return 0;
}

}  // namespace

bool isVirtualDevice(int fd) {
    struct stat status{};
    return fstat(fd, &status) == 0 && deviceFileOf(status);
}

}  // namespace gpuscope::vgpu

namespace vgpu = gpuscope::vgpu;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return vgpu::openAnything(AT_FDCWD, path, flags, mode);
}

int openat(int folder, const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return vgpu::openAnything(folder, path, flags, mode);
}

int __open_2(const char* path, int flags) { return vgpu::openAnything(AT_FDCWD, path, flags, 0); }
int __openat_2(int folder, const char* path, int flags) { return vgpu::openAnything(folder, path, flags, 0); }

// On a 64-bit system these are the same functions under other names.
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);
[[gnu::alias("openat")]] int openat64(int folder, const char* path, int flags, ...);
[[gnu::alias("__open_2")]] int __open64_2(const char* path, int flags);
[[gnu::alias("__openat_2")]] int __openat64_2(int folder, const char* path, int flags);

int stat(const char* path, struct stat* status) noexcept { return vgpu::statAnything(path, status); }

int stat64(const char* path, struct stat64* status) noexcept {
    static_assert(sizeof(struct stat) == sizeof(struct stat64));
    return vgpu::statAnything(path, reinterpret_cast<struct stat*>(status));
}

int fstat(int fd, struct stat* status) noexcept { return vgpu::statOpenFile(fd, status); }

int fstat64(int fd, struct stat64* status) noexcept {
    return vgpu::statOpenFile(fd, reinterpret_cast<struct stat*>(status));
}

int ioctl(int fd, unsigned long command, ...) noexcept {
    static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"));
    va_list rest;
    va_start(rest, command);
    void* argument = va_arg(rest, void*);
    va_end(rest);

    struct stat status{};
    if (_IOC_TYPE(command) == 'd' && fstat(fd, &status) == 0) {
        if (const auto file = vgpu::deviceFileOf(status)) return vgpu::resultOf(file->ioctl(fd, command, argument));
        // A display server can hand the program a descriptor of the machine's own GPU.
        if (S_ISCHR(status.st_mode) && major(status.st_rdev) == vgpu::kDrmMajor) return vgpu::resultOf(-EACCES);
    }
    return next(fd, command, argument);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
