// Intel's and NVIDIA's tilings, by DRM format modifier. All of them tile bytes, whatever the element's size.
//
// The orders are those of drm_fourcc.h, of Mesa's ISL and NIL, and of the Tegra X1 manual, chapter 20.
#include <drm_fourcc.h>
#include <gpuscope/plugin.h>

#include <bit>
#include <iterator>
#include <string_view>

namespace {

// `data` has a letter for each address bit from the lowest up: the axis whose next bit it is.
int describe(const GpuscopeTiling* self, uint32_t bytesPerElement, GpuscopeBlock* block) {
    if (!std::has_single_bit(bytesPerElement) || bytesPerElement > 16) return 0;
    const std::string_view order = static_cast<const char*>(self->data);
    block->width = block->height = 1;
    block->bits = uint32_t(order.size());
    for (size_t bit = std::countr_zero(bytesPerElement); bit < order.size(); ++bit) {
        uint32_t& side = order[bit] == 'x' ? block->width : block->height;
        (order[bit] == 'x' ? block->x_terms : block->y_terms)[bit] = uint16_t(side);
        side *= 2;
    }
    return 1;
}

// The page kind follows from the format, and is left out of the match.
constexpr uint64_t kAnyKind = ~(uint64_t{0xff} << 12);

constexpr GpuscopeTiling tegra(const char* name, uint64_t gobBits, const char* order) {
    return {
        name, "NVIDIA block-linear, Tegra K1 to TX2", DRM_FORMAT_MOD_NVIDIA_16BX2_BLOCK(gobBits), kAnyKind, describe,
        order};
}

constexpr GpuscopeTiling turing(const char* name, uint64_t gobBits, const char* order) {
    return {name,
            "NVIDIA block-linear, colour from Turing on",
            DRM_FORMAT_MOD_NVIDIA_BLOCK_LINEAR_2D(0, 1, 2, 6, gobBits),
            0,
            describe,
            order};
}

constexpr GpuscopeTiling kTilings[] = {
    {"intel-x", "Intel X tiles, without bit-6 swizzling", I915_FORMAT_MOD_X_TILED, 0, describe, "xxxxxxxxxyyy"},
    {"intel-y", "Intel Y tiles, without bit-6 swizzling", I915_FORMAT_MOD_Y_TILED, 0, describe, "xxxxyyyyyxxx"},
    {"intel-4", "Intel Tile4", I915_FORMAT_MOD_4_TILED, 0, describe, "xxxxyyxxyxyy"},
    tegra("nvidia-1gob", 0, "xxxxyxyyx"),
    tegra("nvidia-2gob", 1, "xxxxyxyyxy"),
    tegra("nvidia-4gob", 2, "xxxxyxyyxyy"),
    tegra("nvidia-8gob", 3, "xxxxyxyyxyyy"),
    tegra("nvidia-16gob", 4, "xxxxyxyyxyyyy"),
    tegra("nvidia-32gob", 5, "xxxxyxyyxyyyyy"),
    turing("nvidia-turing-1gob", 0, "xxxxyyxyx"),
    turing("nvidia-turing-2gob", 1, "xxxxyyxyxy"),
    turing("nvidia-turing-4gob", 2, "xxxxyyxyxyy"),
    turing("nvidia-turing-8gob", 3, "xxxxyyxyxyyy"),
    turing("nvidia-turing-16gob", 4, "xxxxyyxyxyyyy"),
    turing("nvidia-turing-32gob", 5, "xxxxyyxyxyyyyy"),
};

constexpr GpuscopePlugin kPlugin = {.version = GPUSCOPE_PLUGIN_VERSION,
                                    .name = "modifiers",
                                    .description = "Intel and NVIDIA tilings, by DRM format modifier",
                                    .tilings = kTilings,
                                    .tiling_count = std::size(kTilings)};

}  // namespace

const GpuscopePlugin* gpuscope_plugin() { return &kPlugin; }
