// One open of the virtual render node: the ioctls that every DRM driver has. Each returns 0 or a negated errno.
#pragma once

#include <sys/types.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "decode/chips/chip.h"
#include "vgpu/shim/buffers.h"

struct drm_version;
struct drm_prime_handle;

namespace gpuscope::vgpu {

struct DriverVersion {
    std::string_view name;
    int major;
    int minor;
};

// One ioctl in progress. `argument` is a private, zero-extended copy, as in the kernel's drm_ioctl().
struct Request {
    int fd;
    unsigned number;
    void* argument;
    std::unique_lock<std::mutex>& lock;

    template <class T>
    T& as() const {
        return *static_cast<T*>(argument);
    }
};

template <class T>
T* userPointer(uint64_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): the interface passes pointers so.
}

// Identifies the file behind a descriptor and its duplicates; 0 if it is not open.
ino_t inodeOf(int fd);
// Unlike a duplicate, it shares no lock with `fd`. Negative if it cannot be had.
int openAgain(int fd);
// An empty file that stands for an exported object.
int createTokenFile(const char* name, uint64_t size);

class DeviceFile {
public:
    DeviceFile(const decode::Chip& chip, DriverVersion version) : chip_(chip), version_(version) {}
    virtual ~DeviceFile() = default;

    int ioctl(int fd, unsigned long command, void* argument);

protected:
    // Numbers outside the driver's own range that the core does not answer also come here.
    virtual int driverIoctl(const Request& request) = 0;
    virtual bool hasSyncObjects() const { return false; }
    virtual void forgetBuffer(uint32_t /*handle*/) {}

    const decode::Chip& chip() const { return chip_; }
    Buffers& buffers() { return buffers_; }
    uint64_t vramBytes() const { return uint64_t{chip_.board.vramMib} << 20; }
    void reportLoss(std::string_view cause) const;

private:
    int dispatch(const Request& request);
    int describeVersion(drm_version& version) const;
    int exportBuffer(drm_prime_handle& prime);

    const decode::Chip& chip_;
    DriverVersion version_;
    Buffers buffers_;
    std::map<ino_t, uint32_t> exported_;
    std::mutex mutex_;
};

std::unique_ptr<DeviceFile> openAmdgpu(const decode::Chip& chip);
std::unique_ptr<DeviceFile> openRadeon(const decode::Chip& chip);

}  // namespace gpuscope::vgpu
