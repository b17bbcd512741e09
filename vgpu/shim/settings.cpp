#include "vgpu/shim/settings.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "decode/chips/virtual_boards.h"

namespace gpuscope::vgpu {
namespace {

std::atomic<bool> isUploading = false;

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

bool runsShaders(const decode::Chip& chip) {
    return unexecutableWork() == Unexecutable::LosesDevice || (isUploading && executesShaders(chip.generation));
}

}  // namespace gpuscope::vgpu

// A replay finds this by name, and says before each call whether it uploads to a texture.
extern "C" [[gnu::visibility("default")]] void gpuscopeMarkUpload(bool isUploading) {
    gpuscope::vgpu::isUploading = isUploading;
}
