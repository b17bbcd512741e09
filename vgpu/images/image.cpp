#include "vgpu/images/image.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "decode/isa/bits.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode;

constexpr float kLodUnit = 256;
constexpr size_t kMostKept = 1024;

// One table for each T.
template <class T, class Make>
std::shared_ptr<const T> kept(const Chip& chip, DescriptorKind kind, std::span<const uint32_t> words, Make make) {
    using Key = std::pair<const Chip*, std::array<uint32_t, 8>>;
    static std::mutex mutex;
    static std::map<Key, std::shared_ptr<const T>> known;
    Key key{&chip, {}};
    std::ranges::copy(words, key.second.begin());
    const std::scoped_lock lock(mutex);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    if (known.size() >= kMostKept) known.clear();
    auto made = std::make_shared<const T>(make(decodeDescriptor(chip.generation, kind, words)));
    return known[key] = std::move(made);
}

}  // namespace

Image::Image(const Chip& chip, const Descriptor& descriptor) : codec(chip.generation, descriptor) {
    if (!descriptor.surface) return;
    surface = *descriptor.surface;
    // The descriptor of one cube may name only its first face.
    const uint32_t lastLayer =
        isCube() ? std::max(descriptor.lastLayer, descriptor.baseLayer + 5) : descriptor.lastLayer;
    if (isCube() && chip.generation >= Generation::Gfx9) surface.depth = lastLayer + 1;
    memory = PlacedSurface(chip, surface, descriptor.address);
    const auto inView = [](uint32_t first, uint32_t last, size_t total) {
        return uint32_t(std::max<int64_t>(std::min<int64_t>(last + 1, int64_t(total)) - first, 0));
    };
    firstLevel = descriptor.baseLevel;
    levels = inView(firstLevel, descriptor.lastLevel, memory.levels().size());
    firstLayer = descriptor.baseLayer;
    layers = inView(firstLayer, lastLayer, memory.levels()[0].size.depth);
    if (descriptor.kind == DescriptorKind::Image) readType(descriptor);
    for (uint32_t level = 0; level < levels; ++level) {
        const auto reduced = [&](uint32_t size) { return std::max(size >> (firstLevel + level), 1U); };
        const uint32_t depth = memory.levels()[firstLevel + level].size.depth;
        const uint32_t slices = surface.type == SurfaceType::Volume ? depth : layers;
        sizes_[level] = {reduced(surface.width), reduced(surface.height),
                         std::min(slices, depth - std::min(firstLayer, depth))};
    }
}

void Image::readType(const Descriptor& descriptor) {
    constexpr uint32_t k1d = 8, k3d = 10, kCube = 11, k1dArray = 12, k2dMsaa = 14;
    const uint32_t type = descriptor["TYPE"];
    axes = type == k3d ? 3 : type == k1d || type == k1dArray ? 1 : 2;
    isArray = type >= kCube && type != k2dMsaa;
    isMultisampled = type >= k2dMsaa;
    if (type == k3d) firstLayer = 0;  // A volume ignores BASE_ARRAY.
    if (!isArray) layers = 1;
    minLod = float(descriptor["MIN_LOD"]) / kLodUnit - float(firstLevel);
    using enum Channel;
    constexpr Swizzle kBorderSwizzles[8] = {{X, Y, Z, W}, {X, W, Y, Z}, {W, Z, Y, X},
                                            {W, X, Y, Z}, {Z, Y, X, W}, {Y, X, W, Z}};
    if (const auto swizzle = descriptor.field("BC_SWIZZLE")) borderSwizzle = kBorderSwizzles[*swizzle];
}

// In both filter fields, bit 0 is bilinear and bit 1 anisotropic.
Sampler::Sampler(const Descriptor& descriptor)
    : wrap{Wrap(descriptor["CLAMP_X"]), Wrap(descriptor["CLAMP_Y"]), Wrap(descriptor["CLAMP_Z"])},
      magnifiesLinearly(descriptor["XY_MAG_FILTER"] & 1),
      minifiesLinearly(descriptor["XY_MIN_FILTER"] & 1),
      anisotropy(descriptor["XY_MIN_FILTER"] & 2 ? 1U << std::min(descriptor["MAX_ANISO_RATIO"], 4U) : 1),
      depthFilter(Filter(descriptor["Z_FILTER"])),
      mipFilter(Filter(descriptor["MIP_FILTER"])),
      reduction(Reduction(descriptor["FILTER_MODE"])),
      relation(descriptor["DEPTH_COMPARE_FUNC"]),
      isUnnormalised(descriptor["FORCE_UNNORMALIZED"]),
      truncates(descriptor["TRUNC_COORD"]),
      isSeamless(!descriptor["DISABLE_CUBE_WRAP"]),
      minLod(float(descriptor["MIN_LOD"]) / kLodUnit),
      maxLod(float(descriptor["MAX_LOD"]) / kLodUnit),
      bias(float(signedBits(descriptor["LOD_BIAS"], 0, 14)) / kLodUnit),
      border(Border(descriptor["BORDER_COLOR_TYPE"])),
      borderIndex(descriptor["BORDER_COLOR_PTR"]) {
    if (descriptor["FORCE_DEGAMMA"]) throw std::runtime_error("a sampler's FORCE_DEGAMMA is not implemented");
}

std::shared_ptr<const Image> imageOf(const Chip& chip, std::span<const uint32_t> words) {
    return kept<Image>(chip, DescriptorKind::Image, words, [&](const Descriptor& descriptor) {
        if (descriptor["COMPRESSION_EN"])
            throw std::runtime_error("an image that DCC or HTILE may have compressed is not implemented");
        return Image(chip, descriptor);
    });
}

std::shared_ptr<const Sampler> samplerOf(const Chip& chip, std::span<const uint32_t> words) {
    return kept<Sampler>(chip, DescriptorKind::Sampler, words,
                         [](const Descriptor& descriptor) { return Sampler(descriptor); });
}

std::shared_ptr<const TexelCodec> bufferCodecOf(const Chip& chip, uint32_t word) {
    return kept<TexelCodec>(chip, DescriptorKind::Buffer, std::array{0U, 0U, 0U, word},
                            [&](const Descriptor& descriptor) { return TexelCodec(chip.generation, descriptor); });
}

}  // namespace gpuscope::vgpu
