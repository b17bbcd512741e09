// The one device node that a program on a virtual chip can open.
#pragma once

#include <string_view>

namespace gpuscope::vgpu {

constexpr std::string_view kRenderNode = "/dev/dri/renderD128";

bool isVirtualDevice(int fd);

}  // namespace gpuscope::vgpu
