// The images of an event: each as the API's picture, and as the bytes that its descriptor puts in memory.
// The results are plain values, which any thread may keep and query.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/descriptors/box_copy.h"
#include "decode/tiling/parameters.h"
#include "inspect/image/image_file.h"
#include "inspect/resources/draw_resources.h"
#include "inspect/session/session.h"

namespace gpuscope::inspect {

// Where a descriptor says that an image lies. For a hover, layout.offsetOf(texel), texelAt() and decode::explain().
struct Placement {
    decode::GpuAddress base{};  // Offsets count from here.
    decode::TiledSurface described;
    decode::Layout layout;
    decode::TexelFormat format;  // Of the elements in memory, with the descriptor's swizzle.
    // The API's number for layout.levels[0]. Up to GFX8 a target's registers describe only the level that is drawn to.
    int32_t firstLevel = 0;
    uint32_t firstLayer = 0;  // The layout's slice that is the API's layer 0.
    // "DCC", "CMASK, FMASK". If not empty, the surface may be compressed or fast-cleared.
    std::string metadata;
    // R600 and R700 keep stencil inside the depth surface. `layout` is then of depth alone.
    std::optional<decode::Layout> stencil;
    // The DMA copies that it was taken from, where there is no descriptor. They name no format: `format` then only has
    // the right size, and no byte is derived.
    std::vector<decode::BoxCopy> copies;

    // `layout`, unless the byte is stencil's.
    const decode::Layout& layoutAt(uint64_t offset) const;
    // Nothing for padding.
    std::optional<decode::TexelByte> texelAt(uint64_t offset) const { return layoutAt(offset).texelAt(offset); }
    // From the API's level and layer to the layout's, if it has them.
    std::optional<decode::Texel> inLayout(decode::Texel texel) const;
};

// A texture, image or target. It has a binding, a descriptor or both.
struct EventTexture {
    std::string name;                        // "albedo", "colour target 0".
    std::optional<replay::Binding> binding;  // Absent for what only the driver knows of.
    Match match = Match::None;
    std::optional<decode::Descriptor> descriptor;
    std::optional<uint32_t> descriptorIndex;  // In DrawResources::descriptors.
    std::optional<Placement> placement;
    std::string whyUnplaced;  // Set when there is no placement.
};

// What shaders read first, then targets. Without a run on a Radeon, pass no `resources`: there are then only pictures.
std::vector<EventTexture> texturesOf(const replay::EventState& state, const decode::Chip* chip,
                                     const DrawResources* resources);

// Gives the destination of an upload that has no descriptor the place that the event's DMA packets tile it into.
void placeByCopies(std::vector<EventTexture>& textures, const HardwareEvent& hardware);

// What memoryOf takes: the memory of that draw's submission, or with no draw of the event's last. Null if there is
// none.
std::shared_ptr<const SubmissionMemory> runMemoryOf(const HardwareEvent& hardware, std::optional<uint32_t> draw);

// One level with all its layers, as the API reads it back. It is never made from tiled or compressed memory.
struct ApiPicture {
    Image image;
    std::shared_ptr<const replay::Contents> contents;  // Holds the image's bytes.
};

// Sample -1 resolves. Throws when the texture has no binding.
ApiPicture loadPicture(Session& session, EventId event, const EventTexture& texture, uint32_t level,
                       int32_t sample = -1, When when = When::After);

// decode::Origin, and Padding for an unknown byte that belongs to no texel.
enum class ByteOrigin : uint8_t { Unknown, Read, Executed, Derived, Padding };

std::string_view nameOf(ByteOrigin origin);

constexpr uint64_t kMaxTextureMemory = uint64_t{1} << 30;

// The whole surface in memory order. With metadata on, these are the bytes as they would lie once decompressed.
struct TextureMemory {
    std::vector<std::byte> bytes;  // Meaningless where the origin is Unknown or Padding.
    std::vector<ByteOrigin> origins;
    std::array<uint64_t, 5> counts{};  // Of each origin.
    std::vector<std::string> notes;    // Why some bytes are unknown.
};

// Gives one level and sample of the texture's resource, or throws.
using ContentsSource = std::function<std::shared_ptr<const replay::Contents>(uint32_t level, int32_t sample)>;

// `run` is from runMemoryOf, or null. Throws when the texture has no placement, or is larger than
// kMaxTextureMemory.
TextureMemory memoryOf(const EventTexture& texture, const ContentsSource& contents, const SubmissionMemory* run,
                       When when = When::After);
TextureMemory loadMemory(Session& session, EventId event, const EventTexture& texture, const SubmissionMemory* run,
                         When when = When::After);

struct MemoryWindow {
    uint64_t offset = 0;
    uint32_t columns =
        0;  // Elements in a row. Element (column, row) is at offset + (row * columns + column) * its size.
    uint32_t rows = 0;
};

// The window that shows all, with the pitch of the first level.
MemoryWindow wholeSurface(const Placement& placement);

// The elements in the order of their addresses, in RGBA8. Padding is hatched in grey and unknown elements in magenta;
// what lies past the end is transparent. An element of a compressed format takes its block of pixels.
Rgba8Image memoryPicture(const Placement& placement, const TextureMemory& memory, const MemoryWindow& window,
                         const decode::DisplayOptions& options = {});

}  // namespace gpuscope::inspect
