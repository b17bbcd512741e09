// The libdrm functions that would find devices in sysfs. They list the virtual chip, and nothing else.
#include <xf86drm.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "vgpu/shim/entry_points.h"
#include "vgpu/shim/settings.h"

namespace gpuscope::vgpu {
namespace {

// One block, because libdrm's drmFreeDevice frees only the first pointer.
struct DeviceBlock {
    drmDevice device;
    char* nodes[DRM_NODE_MAX];
    char paths[DRM_NODE_MAX][32];
    drmPciBusInfo bus;
    drmPciDeviceInfo identity;
};

int describeDevice(drmDevicePtr* out) {
    constexpr uint16_t kAmd = 0x1002;
    auto* block = static_cast<DeviceBlock*>(std::calloc(1, sizeof(DeviceBlock)));
    if (!block) return -ENOMEM;
    for (int node = 0; node < DRM_NODE_MAX; ++node) block->nodes[node] = block->paths[node];
    kRenderNode.copy(block->paths[DRM_NODE_RENDER], kRenderNode.size());
    block->bus.bus = 1;
    const decode::Board& board = chosenChip()->board;
    block->identity = {kAmd, board.pciId, kAmd, 0, board.pciRevision};
    block->device.nodes = block->nodes;
    block->device.available_nodes = 1 << DRM_NODE_RENDER;
    block->device.bustype = DRM_BUS_PCI;
    block->device.businfo.pci = &block->bus;
    block->device.deviceinfo.pci = &block->identity;
    *out = &block->device;
    return 0;
}

char* nodeName(int fd) { return isVirtualDevice(fd) ? strndup(kRenderNode.data(), kRenderNode.size()) : nullptr; }

}  // namespace
}  // namespace gpuscope::vgpu

namespace vgpu = gpuscope::vgpu;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define GPUSCOPE_EXPORT extern "C" [[gnu::visibility("default")]]

GPUSCOPE_EXPORT int drmGetDevices2(uint32_t /*flags*/, drmDevicePtr devices[], int capacity) {
    if (!vgpu::chosenChip()) return 0;
    if (!devices) return 1;
    if (capacity < 1) return 0;
    const int error = vgpu::describeDevice(devices);
    return error ? error : 1;
}

GPUSCOPE_EXPORT int drmGetDevices(drmDevicePtr devices[], int capacity) { return drmGetDevices2(0, devices, capacity); }

GPUSCOPE_EXPORT int drmGetDevice2(int fd, uint32_t /*flags*/, drmDevicePtr* device) {
    return device && vgpu::isVirtualDevice(fd) ? vgpu::describeDevice(device) : -EINVAL;
}

GPUSCOPE_EXPORT int drmGetDevice(int fd, drmDevicePtr* device) { return drmGetDevice2(fd, 0, device); }

GPUSCOPE_EXPORT int drmGetNodeTypeFromFd(int fd) {
    if (vgpu::isVirtualDevice(fd)) return DRM_NODE_RENDER;
    errno = EINVAL;
    return -1;
}

GPUSCOPE_EXPORT char* drmGetRenderDeviceNameFromFd(int fd) { return vgpu::nodeName(fd); }
GPUSCOPE_EXPORT char* drmGetDeviceNameFromFd2(int fd) { return vgpu::nodeName(fd); }
// There is no primary node, but libdrm_amdgpu compares this name to tell whether two descriptors are one GPU.
GPUSCOPE_EXPORT char* drmGetPrimaryDeviceNameFromFd(int fd) { return vgpu::nodeName(fd); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
