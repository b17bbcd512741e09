// A texture's bytes in memory order: the run's own, and else the API's contents, placed as its descriptor says.
#include <GL/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "decode/tiling/copy.h"
#include "inspect/image/contents_image.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

// The contents as the shader sees them through the descriptor whose format is `stored`.
TexelFormat seenAs(const TexelFormat& api, const replay::Binding& binding, const TexelFormat& stored) {
    if (api.hasDepth || api.hasStencil) {
        const Channel selected = *std::ranges::min_element(stored.swizzle);
        const bool wantsStencil = selected <= Channel::W && stored.fields[size_t(selected)].number == TexelNumber::Uint;
        const Channel channel = api.hasDepth && wantsStencil ? Channel::Y : Channel::X;
        return api.swizzled({channel, channel, channel, channel});
    }
    if (binding.role != replay::Role::Sampled) return api;
    Swizzle view{};
    std::ranges::transform(binding.swizzle, view.begin(), [](int32_t source) {
        return source >= GL_RED && source <= GL_ALPHA ? Channel(source - GL_RED)
               : source == GL_ONE                     ? Channel::One
                                                      : Channel::Zero;
    });
    return api.swizzled(view);
}

Converted encoded(Picture picture, const replay::Binding& binding, const TexelFormat& stored) {
    const TexelFormat& api = picture.format;
    // An image unit, or a copy by the driver, may read the same bits as another format.
    const bool reinterprets = !api.hasDepth && api.bytesPerElement == stored.bytesPerElement &&
                              (binding.role == replay::Role::Image || api.isInteger() != stored.isInteger());
    if (reinterprets) return {{picture.bytes.begin(), picture.bytes.end()}, (1U << stored.bytesPerElement) - 1};
    picture.format = seenAs(api, binding, stored);
    return convert(picture, stored);
}

class Builder {
public:
    Builder(const EventTexture& texture, const ContentsSource& contents)
        : texture_(texture), placement_(*texture.placement), contents_(contents) {
        memory_.bytes.resize(placement_.layout.size);
        memory_.origins.resize(placement_.layout.size, ByteOrigin::Padding);
    }

    void place(const Layout& layout, const TexelFormat& stored) {
        bool previousFailed = false;
        for (size_t index = 0; index < layout.levels.size(); ++index) {
            const Level& level = layout.levels[index];
            std::vector<std::byte> bytes(level.linearBytes());
            std::vector<ByteOrigin> origins(bytes.size(), ByteOrigin::Unknown);
            try {
                for (uint32_t sample = 0; texture_.binding && placement_.copies.empty() && sample < level.samples;
                     ++sample)
                    fill(level, int32_t(index) + placement_.firstLevel, sample, stored, bytes, origins);
                previousFailed = false;
            } catch (const std::runtime_error& error) {
                // A driver allocates the whole chain before the program has given it. One note says so.
                if (!previousFailed) memory_.notes.push_back(fmt::format("level {}: {}", index, error.what()));
                previousFailed = true;
            }
            if (!run_.bytes.empty()) addBytesOfRun(level, bytes, origins);
            retile(level, bytes, memory_.bytes);
            retile(level, std::as_bytes(std::span(origins)), std::as_writable_bytes(std::span(memory_.origins)));
        }
    }

    // Before place(). A buffer's own bytes are no pixels while metadata is on, but a virtual chip never compresses.
    void readRun(const SubmissionMemory& run) {
        constexpr uint64_t kPageBytes = 4096;
        run_ = {std::vector<std::byte>(memory_.bytes.size()), std::vector<ByteOrigin>(memory_.bytes.size())};
        missesWork_ = run.missesWork();
        for (uint64_t start = 0, size = 0; start < run_.bytes.size(); start += size) {
            const GpuAddress address = placement_.base + start;
            size = std::min(kPageBytes - uint64_t(address) % kPageBytes, run_.bytes.size() - start);
            const auto mapping = run.mappingAt(address);
            if (!mapping || (mapping->origin != Origin::Executed && !placement_.metadata.empty())) continue;
            std::fill_n(&run_.origins[start], run.read(address, std::span(run_.bytes).subspan(start, size)),
                        ByteOrigin(mapping->origin));
        }
    }

    TextureMemory finish() {
        if (disagrees_) {
            memory_.notes.emplace_back(
                "the driver's buffer held other bytes: a virtual chip skipped what wrote them, or rounded otherwise");
        }
        if (!placement_.copies.empty())
            memory_.notes.emplace_back("the DMA packet names no format, so only the bytes that it copied are known");
        for (size_t origin = 0; origin < memory_.counts.size(); ++origin)
            memory_.counts[origin] = uint64_t(std::ranges::count(memory_.origins, ByteOrigin(origin)));
        return std::move(memory_);
    }

private:
    // The run's bytes may miss what skipped work wrote, or what the program wrote since. So those of a slice count only
    // if they agree with every derived byte, unless the chip has executed everything.
    void addBytesOfRun(const Level& level, std::span<std::byte> bytes, std::span<ByteOrigin> origins) {
        std::vector<std::byte> own(bytes.size());
        std::vector<ByteOrigin> ownOrigins(bytes.size());
        detile(level, run_.bytes, own);
        detile(level, std::as_bytes(std::span(run_.origins)), std::as_writable_bytes(std::span(ownOrigins)));
        const size_t sliceBytes = bytes.size() / level.size.depth;
        for (size_t start = 0; start < bytes.size(); start += sliceBytes) {
            bool isCompared = false, differs = false;
            for (size_t at = start; at < start + sliceBytes; ++at) {
                if (origins[at] != ByteOrigin::Derived || ownOrigins[at] == ByteOrigin::Unknown) continue;
                isCompared = true;
                differs |= bytes[at] != own[at];
            }
            for (size_t at = start; at < start + sliceBytes; ++at) {
                const bool isSure = ownOrigins[at] == ByteOrigin::Executed && (!missesWork_ || isCopied(level, at));
                const bool agrees = !differs && (isCompared || ownOrigins[at] == ByteOrigin::Read);
                disagrees_ |= differs && !isSure;
                if (ownOrigins[at] == ByteOrigin::Unknown || !(isSure || agrees)) continue;
                origins[at] = ownOrigins[at];
                bytes[at] = own[at];
            }
        }
    }

    // Whether one of the placement's DMA copies wrote that byte of the level in linear order.
    bool isCopied(const Level& level, size_t at) const {
        return std::ranges::any_of(placement_.copies, [&](const BoxCopy& copy) {
            const Texel& first = copy.destination.origin;
            const size_t element = at / level.bytesPerElement, row = element / level.size.width;
            return &level == &placement_.layout.levels[first.level] &&
                   element % level.size.width - first.x < copy.size.width &&
                   row % level.size.height - first.y < copy.size.height &&
                   row / level.size.height - first.slice < copy.size.depth;
        });
    }

    void fill(const Level& level, int32_t apiLevel, uint32_t sample, const TexelFormat& stored,
              std::span<std::byte> bytes, std::span<ByteOrigin> origins) const {
        if (apiLevel < 0) throw std::runtime_error("the texture is a view that starts at a later level");
        const auto contents = contents_(uint32_t(apiLevel), level.samples > 1 ? int32_t(sample) : -1);
        Image image = imageOf(*contents);
        // OpenGL counts the layers of a 1D array as rows.
        if (contents->resource.shape == "GL_TEXTURE_1D_ARRAY") image.depth *= std::exchange(image.height, 1);
        const size_t planeBytes = bytes.size() / level.size.depth / level.samples;
        if (stored.bytesOf(image.width, 1) != size_t{level.size.width} * stored.bytesPerElement ||
            stored.bytesOf(image.width, image.height) != planeBytes)
            throw std::runtime_error(fmt::format("the API has {}x{} pixels, but the descriptor {}x{} elements",
                                                 image.width, image.height, level.size.width, level.size.height));
        for (uint32_t layer = 0; layer < image.depth && placement_.firstLayer + layer < level.size.depth; ++layer) {
            const Converted converted = encoded(image.slice(layer), *texture_.binding, stored);
            if (converted.bytes.size() != planeBytes)
                throw std::runtime_error("the API's elements are not the descriptor's");
            const size_t start = (size_t{placement_.firstLayer + layer} * level.samples + sample) * planeBytes;
            std::ranges::copy(converted.bytes, &bytes[start]);
            for (uint32_t byte = 0; byte < stored.bytesPerElement; ++byte)
                if (converted.knownBytes >> byte & 1)
                    for (size_t at = start + byte; at < start + planeBytes; at += stored.bytesPerElement)
                        origins[at] = ByteOrigin::Derived;
        }
    }

    const EventTexture& texture_;
    const Placement& placement_;
    const ContentsSource& contents_;
    TextureMemory memory_;
    TextureMemory run_;
    bool missesWork_ = false;
    bool disagrees_ = false;
};

void hatch(std::byte* pixel, uint32_t x, uint32_t y, bool isPadding) {
    const auto light = std::byte((x + y) % 8 < 4 ? 0x70 : 0x48);
    pixel[0] = pixel[2] = isPadding ? light : light << 1;
    pixel[1] = isPadding ? light : std::byte{0};
    pixel[3] = std::byte{0xff};
}

}  // namespace

std::string_view nameOf(ByteOrigin origin) {
    constexpr std::string_view kNames[] = {"unknown", "read", "executed", "derived", "padding"};
    return kNames[size_t(origin)];
}

TextureMemory memoryOf(const EventTexture& texture, const ContentsSource& contents, const SubmissionMemory* run,
                       When when) {
    if (!texture.placement)
        throw std::runtime_error(fmt::format("{} has no place in memory: {}", texture.name, texture.whyUnplaced));
    const Placement& placement = *texture.placement;
    if (placement.layout.size > kMaxTextureMemory)
        throw std::runtime_error(fmt::format("{} takes {} bytes; the limit for showing memory is 1 GiB", texture.name,
                                             placement.layout.size));
    Builder builder(texture, contents);
    const bool isWritten = !texture.descriptor || texture.descriptor->kind != DescriptorKind::Image ||
                           (texture.binding && texture.binding->writes);
    if (run) builder.readRun(isWritten && when == When::After ? *run->afterwards() : *run);
    builder.place(placement.layout, placement.format);
    if (placement.stencil) builder.place(*placement.stencil, *formatNamed("S8_UINT"));
    return builder.finish();
}

TextureMemory loadMemory(Session& session, EventId event, const EventTexture& texture, const SubmissionMemory* run,
                         When when) {
    const auto contents = [&](uint32_t level, int32_t sample) {
        return session.contents(event, {texture.binding->resource.id, level, sample}, when);
    };
    return memoryOf(texture, contents, run, when);
}

MemoryWindow wholeSurface(const Placement& placement) {
    const uint32_t columns = placement.layout.levels[0].padded.width;
    const uint64_t rowBytes = uint64_t{columns} * placement.format.bytesPerElement;
    return {0, columns, uint32_t((placement.layout.size + rowBytes - 1) / rowBytes)};
}

Rgba8Image memoryPicture(const Placement& placement, const TextureMemory& memory, const MemoryWindow& window,
                         const DisplayOptions& options) {
    // The two planes of R600's depth are no array of elements, and are shown as the bytes that they are.
    const TexelFormat format = placement.stencil ? *formatNamed("R8G8B8_UNORM") : placement.format;
    const uint64_t elements = uint64_t{window.columns} * window.rows;
    if (elements > kMaxTextureMemory / format.blockWidth / format.blockHeight / 4)
        throw std::runtime_error(fmt::format("a picture of {}x{} elements is too large", window.columns, window.rows));
    const size_t start = std::min<uint64_t>(window.offset, memory.bytes.size());
    std::vector<std::byte> bytes(elements * format.bytesPerElement);
    const size_t present = std::min(bytes.size(), memory.bytes.size() - start);
    std::copy_n(memory.bytes.data() + start, present, bytes.data());

    Rgba8Image image{window.columns * format.blockWidth, window.rows * format.blockHeight};
    const std::vector<uint8_t> pixels =
        displayPixels({format, image.width, image.height, bytes}, placement.stencil ? DisplayOptions{} : options);
    image.bytes.assign(std::as_bytes(std::span(pixels)).begin(), std::as_bytes(std::span(pixels)).end());
    for (uint64_t element = 0; element < elements; ++element) {
        const size_t first = std::min(element * format.bytesPerElement, present);
        const auto origins =
            std::span(memory.origins).subspan(start + first, std::min<size_t>(format.bytesPerElement, present - first));
        if (std::ranges::any_of(origins, [](ByteOrigin origin) {
                return origin != ByteOrigin::Unknown && origin != ByteOrigin::Padding;
            }))
            continue;
        for (uint32_t i = 0; i < format.blockWidth * format.blockHeight; ++i) {
            const auto x = uint32_t(element % window.columns * format.blockWidth + i % format.blockWidth);
            const auto y = uint32_t(element / window.columns * format.blockHeight + i / format.blockWidth);
            std::byte* pixel = &image.bytes[(size_t{y} * image.width + x) * 4];
            if (origins.empty())
                std::fill_n(pixel, 4, std::byte{0});
            else
                hatch(pixel, x, y, origins[0] == ByteOrigin::Padding);
        }
    }
    return image;
}

}  // namespace gpuscope::inspect
