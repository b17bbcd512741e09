#include "vgpu/shim/device_file.h"

#include <drm.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <string>

#include "decode/chips/virtual_device.h"

namespace gpuscope::vgpu {
namespace {

void copyText(std::string_view text, char* out, __kernel_size_t& length) {
    if (out) text.copy(out, length);
    length = text.size();
}

}  // namespace

// Not with fstat(), which is the shim's own and takes its lock.
ino_t inodeOf(int fd) {
    struct stat status{};
    return fd >= 0 && fstatat(fd, "", &status, AT_EMPTY_PATH) == 0 ? status.st_ino : 0;
}

int openAgain(int fd) { return open(("/proc/self/fd/" + std::to_string(fd)).c_str(), O_RDWR | O_CLOEXEC); }

int createTokenFile(const char* name, uint64_t size) {
    const int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd < 0) return -errno;
    if (ftruncate(fd, off_t(size)) == 0) return fd;
    close(fd);
    return -ENOMEM;
}

int DeviceFile::ioctl(int fd, unsigned long command, void* argument) {
    std::array<uint64_t, 64> copy{};
    const size_t size = std::min<size_t>(_IOC_SIZE(command), sizeof copy);
    if (_IOC_TYPE(command) != DRM_IOCTL_BASE) return -ENOTTY;
    if (size && !argument) return -EFAULT;
    if (command & IOC_IN) std::memcpy(copy.data(), argument, size);

    std::unique_lock lock(mutex_);
    const int result = dispatch({fd, unsigned(_IOC_NR(command)), copy.data(), lock});
    if (command & IOC_OUT) std::memcpy(argument, copy.data(), size);
    return result;
}

void DeviceFile::reportLoss(std::string_view cause) const {
    dprintf(STDERR_FILENO, "gpuscope: virtual %.*s is lost: %.*s\n", int(chip_.name.size()), chip_.name.data(),
            int(cause.size()), cause.data());
}

int DeviceFile::dispatch(const Request& request) {
    switch (request.number) {
    case _IOC_NR(DRM_IOCTL_VERSION): return describeVersion(request.as<drm_version>());
    case _IOC_NR(DRM_IOCTL_GET_CAP): {
        auto& cap = request.as<drm_get_cap>();
        switch (cap.capability) {
        case DRM_CAP_PRIME: cap.value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT; return 0;
        case DRM_CAP_TIMESTAMP_MONOTONIC: cap.value = 1; return 0;
        case DRM_CAP_SYNCOBJ:
        case DRM_CAP_SYNCOBJ_TIMELINE: cap.value = hasSyncObjects(); return 0;
        default: return -EOPNOTSUPP;  // As from a device that drives no display.
        }
    }
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE): {
        const uint32_t handle = request.as<drm_gem_close>().handle;
        if (!buffers_.destroy(request.fd, handle)) return -EINVAL;
        std::erase_if(exported_, [&](const auto& entry) { return entry.second == handle; });
        forgetBuffer(handle);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD): return exportBuffer(request.as<drm_prime_handle>());
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): {
        auto& prime = request.as<drm_prime_handle>();
        const auto found = exported_.find(inodeOf(prime.fd));
        if (found == exported_.end()) return -EINVAL;
        prime.handle = found->second;
        return 0;
    }
    // A render node has no authentication and no global names.
    case _IOC_NR(DRM_IOCTL_GET_MAGIC):
    case _IOC_NR(DRM_IOCTL_GET_CLIENT):
    case _IOC_NR(DRM_IOCTL_GEM_FLINK):
    case _IOC_NR(DRM_IOCTL_GEM_OPEN): return -EACCES;
    default: return driverIoctl(request);
    }
}

int DeviceFile::describeVersion(drm_version& version) const {
    version.version_major = version_.major;
    version.version_minor = version_.minor;
    version.version_patchlevel = 0;
    copyText(version_.name, version.name, version.name_len);
    copyText("0", version.date, version.date_len);
    copyText(decode::kVirtualDescription, version.desc, version.desc_len);
    return 0;
}

int DeviceFile::exportBuffer(drm_prime_handle& prime) {
    const Buffer* buffer = buffers_.find(prime.handle);
    if (!buffer) return -ENOENT;
    prime.fd = createTokenFile("gpuscope-dmabuf", buffer->size);
    if (prime.fd < 0) return prime.fd;
    exported_[inodeOf(prime.fd)] = prime.handle;
    return 0;
}

}  // namespace gpuscope::vgpu
