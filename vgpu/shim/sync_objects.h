// DRM sync objects. A submission is complete when its ioctl returns, so every fence that exists has signalled.
#pragma once

#include <condition_variable>
#include <optional>

#include "vgpu/shim/device_file.h"

namespace gpuscope::vgpu {

class SyncObjects {
public:
    // Empty when the request is for something else.
    std::optional<int> ioctl(const Request& request);

    uint32_t create(bool signalled);
    bool exists(uint32_t handle) const { return objects_.contains(handle); }
    bool hasReached(uint32_t handle, uint64_t point) const;
    void signal(uint32_t handle, uint64_t point);
    int exportObject(uint32_t handle);

    // A sync_file whose fence has signalled.
    static int createSyncFile();

private:
    struct Object {
        bool hasFence = false;
        uint64_t point = 0;
    };
    struct Wait {
        std::span<const uint32_t> handles;
        const uint64_t* points;
        int64_t deadline;
        uint32_t flags;
    };

    uint32_t add(std::shared_ptr<Object> object);
    int wait(const Request& request, const Wait& wait, uint32_t& firstSignalled);
    int convert(const Request& request);
    // Calls `action(object, index)` for each handle, once all are known to exist.
    template <class Action>
    int forEach(uint64_t handles, uint32_t count, Action action);

    std::map<uint32_t, std::shared_ptr<Object>> objects_;
    std::map<ino_t, std::shared_ptr<Object>> exported_;
    uint32_t lastHandle_ = 0;
    std::condition_variable changed_;
};

}  // namespace gpuscope::vgpu
