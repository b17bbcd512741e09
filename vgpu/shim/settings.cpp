#include "vgpu/shim/settings.h"

#include <atomic>
#include <cstdlib>

#include "decode/chips/chip_table.h"

namespace gpuscope::vgpu {
using decode::Unexecutable;

namespace {

std::atomic<bool> isUploading = false;

std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

const decode::Chip* boardNamed(std::string_view name) {
    for (const auto& row : decode::chip_table::kRows) {
        if (row.chip.isVirtual && row.chip.name == name) return &row.chip;
    }
    return nullptr;
}

}  // namespace

const decode::Chip* chosenChip() {
    static const decode::Chip* const chip = boardNamed(variable(decode::kChipVariable));
    return chip;
}

Unexecutable unexecutableWork() {
    static const bool skips = variable(decode::kSkipVariable) == "1";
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
