#include "vgpu/shim/sync_objects.h"

#include <drm.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace gpuscope::vgpu {

uint32_t SyncObjects::add(std::shared_ptr<Object> object) {
    objects_.emplace(++lastHandle_, std::move(object));
    return lastHandle_;
}

uint32_t SyncObjects::create(bool signalled) { return add(std::make_shared<Object>(Object{signalled})); }

bool SyncObjects::hasReached(uint32_t handle, uint64_t point) const {
    const auto found = objects_.find(handle);
    return found != objects_.end() && found->second->hasFence && found->second->point >= point;
}

void SyncObjects::signal(uint32_t handle, uint64_t point) {
    Object& object = *objects_.at(handle);
    object = {true, point ? std::max(point, object.point) : 0};
    changed_.notify_all();
}

int SyncObjects::exportObject(uint32_t handle) {
    const int fd = createTokenFile("gpuscope-syncobj", 0);
    if (fd >= 0) exported_[inodeOf(fd)] = objects_.at(handle);
    return fd;
}

int SyncObjects::createSyncFile() {
    const int fd = eventfd(1, EFD_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

template <class Action>
int SyncObjects::forEach(uint64_t handles, uint32_t count, Action action) {
    const std::span list(userPointer<const uint32_t>(handles), count);
    if (list.empty()) return -EINVAL;
    if (!std::ranges::all_of(list, [&](uint32_t handle) { return exists(handle); })) return -ENOENT;
    for (size_t i = 0; i < list.size(); ++i) action(list[i], i);
    return 0;
}

int SyncObjects::wait(const Request& request, const Wait& wait, uint32_t& firstSignalled) {
    constexpr uint32_t kDeadlineHint = 1 << 3;  // Newer than libdrm 2.4.114's header.
    const uint32_t known =
        DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | kDeadlineHint |
        (request.number == _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT) ? 0 : DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE);
    if (wait.flags & ~known) return -EINVAL;
    if (wait.handles.empty()) return 0;
    if (!std::ranges::all_of(wait.handles, [&](uint32_t handle) { return exists(handle); })) return -ENOENT;
    const auto countReached = [&] {
        size_t reached = 0;
        for (size_t i = wait.handles.size(); i-- > 0;) {
            if (!hasReached(wait.handles[i], wait.points ? wait.points[i] : 0)) continue;
            firstSignalled = uint32_t(i);
            ++reached;
        }
        return reached;
    };
    const bool mayBeUnsubmitted =
        wait.flags & (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE);
    if (!mayBeUnsubmitted && countReached() < wait.handles.size()) return -EINVAL;

    const size_t needed = wait.flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? wait.handles.size() : 1;
    // The deadline is on CLOCK_MONOTONIC, which is steady_clock's.
    const std::chrono::steady_clock::time_point deadline(std::chrono::nanoseconds(std::max<int64_t>(wait.deadline, 0)));
    return changed_.wait_until(request.lock, deadline, [&] { return countReached() >= needed; }) ? 0 : -ETIME;
}

int SyncObjects::convert(const Request& request) {
    auto& argument = request.as<drm_syncobj_handle>();
    if (argument.pad || argument.flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE) return -EINVAL;
    const bool isSyncFile = argument.flags != 0;
    if (request.number == _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD)) {
        if (!exists(argument.handle)) return -ENOENT;
        if (isSyncFile && !hasReached(argument.handle, 0)) return -EINVAL;
        argument.fd = isSyncFile ? createSyncFile() : exportObject(argument.handle);
        return std::min(argument.fd, 0);
    }
    if (isSyncFile) {
        if (!inodeOf(argument.fd)) return -EINVAL;
        if (!exists(argument.handle)) return -ENOENT;
        signal(argument.handle, 0);
        return 0;
    }
    const auto found = exported_.find(inodeOf(argument.fd));
    if (found == exported_.end()) return -EINVAL;
    argument.handle = add(found->second);
    return 0;
}

std::optional<int> SyncObjects::ioctl(const Request& request) {
    switch (request.number) {
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): {
        auto& argument = request.as<drm_syncobj_create>();
        if (argument.flags & ~DRM_SYNCOBJ_CREATE_SIGNALED) return -EINVAL;
        argument.handle = create(argument.flags);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY):
        return objects_.erase(request.as<drm_syncobj_destroy>().handle) ? 0 : -EINVAL;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD):
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): return convert(request);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): {
        auto& argument = request.as<drm_syncobj_wait>();
        const std::span handles(userPointer<const uint32_t>(argument.handles), argument.count_handles);
        return wait(request, {handles, nullptr, argument.timeout_nsec, argument.flags}, argument.first_signaled);
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
        auto& argument = request.as<drm_syncobj_timeline_wait>();
        const std::span handles(userPointer<const uint32_t>(argument.handles), argument.count_handles);
        return wait(request, {handles, userPointer<uint64_t>(argument.points), argument.timeout_nsec, argument.flags},
                    argument.first_signaled);
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET): {
        const auto& array = request.as<drm_syncobj_array>();
        return forEach(array.handles, array.count_handles, [&](uint32_t handle, size_t) { *objects_[handle] = {}; });
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL): {
        const auto& array = request.as<drm_syncobj_array>();
        return forEach(array.handles, array.count_handles, [&](uint32_t handle, size_t) { signal(handle, 0); });
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): {
        const auto& array = request.as<drm_syncobj_timeline_array>();
        const auto* points = userPointer<const uint64_t>(array.points);
        return forEach(array.handles, array.count_handles,
                       [&](uint32_t handle, size_t i) { signal(handle, points ? points[i] : 0); });
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY): {
        const auto& array = request.as<drm_syncobj_timeline_array>();
        return forEach(array.handles, array.count_handles, [&](uint32_t handle, size_t i) {
            userPointer<uint64_t>(array.points)[i] = objects_[handle]->point;
        });
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER): {
        const auto& transfer = request.as<drm_syncobj_transfer>();
        if (!exists(transfer.src_handle) || !exists(transfer.dst_handle)) return -ENOENT;
        if (!hasReached(transfer.src_handle, transfer.src_point)) return -EINVAL;
        signal(transfer.dst_handle, transfer.dst_point);
        return 0;
    }
    default: return std::nullopt;
    }
}

}  // namespace gpuscope::vgpu
