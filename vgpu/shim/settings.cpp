#include "vgpu/shim/settings.h"

#include <algorithm>
#include <cstdlib>

#include "decode/chips/virtual_boards.h"

namespace gpuscope::vgpu {
namespace {

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

}  // namespace

const decode::Chip* chosenChip() {
    static const decode::Chip* const chip =
        std::ranges::find(decode::kVirtualChips, variable("GPUSCOPE_VGPU_CHIP"), &decode::Chip::name);
    return chip == std::end(decode::kVirtualChips) ? nullptr : chip;
}

Unexecutable unexecutableWork() {
    static const bool skips = variable("GPUSCOPE_VGPU_SKIP") == "1";
    return skips ? Unexecutable::IsSkipped : Unexecutable::LosesDevice;
}

}  // namespace gpuscope::vgpu
