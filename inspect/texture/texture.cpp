#include "inspect/texture/texture.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "inspect/image/contents_image.h"
#include "inspect/image/plugins.h"
#include "replay/protocol/targets.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;
using replay::Binding;
using replay::Role;

bool isSame(const Binding& a, const Binding& b) {
    return a.role == b.role && a.slot == b.slot && a.resource.id == b.resource.id && a.name == b.name;
}

std::string nameOf(const Binding& binding) {
    switch (binding.role) {
    case Role::ColorTarget: return fmt::format("colour target {}", binding.slot);
    case Role::DepthTarget: return "depth target";
    case Role::StencilTarget: return "stencil target";
    case Role::Source: return "source";
    case Role::Destination: return "destination";
    default: return binding.name.empty() ? fmt::format("unit {}", binding.slot) : binding.name;
    }
}

// A sampler sees the whole chain, of which a texture view is the smaller end. Images and targets name their level.
int32_t firstLevelOf(const Descriptor& descriptor, const Binding& binding) {
    if (binding.role != Role::Sampled) return int32_t(binding.level) - int32_t(descriptor.baseLevel);
    const Surface& surface = *descriptor.surface;
    const bool isView = std::max(surface.width >> descriptor.baseLevel, 1U) == binding.resource.width &&
                        surface.width != binding.resource.width;
    return isView ? -int32_t(descriptor.baseLevel) : 0;
}

// Up to GFX8, targets and DMA packets have only the padded size of one level.
void cutToSize(Surface& surface, const Binding& binding) {
    surface.width = std::clamp(binding.resource.width >> binding.level, 1U, surface.width);
    surface.height = std::clamp(binding.resource.height >> binding.level, 1U, surface.height);
}

Placement place(const Chip& chip, const Descriptor& descriptor, const std::optional<Binding>& binding) {
    const std::optional<TexelFormat> format =
        hardwareFormat(chip.generation, descriptor.dataFormat, descriptor.numberFormat);
    if (!descriptor.surface || !format) throw std::runtime_error("the descriptor's format is not known");
    Placement placement{.described = {chip, {}, *descriptor.surface},
                        .format = withDecoder(format->swizzled(descriptor.channels)),
                        .metadata = namesOf(descriptor.surface->metadata)};
    Surface& surface = placement.described.surface;
    if (binding) {
        const replay::Resource& resource = binding->resource;
        placement.firstLevel = firstLevelOf(descriptor, *binding);
        if (binding->role == Role::Sampled && resource.depth < surface.depth && resource.height == surface.height)
            placement.firstLayer = descriptor.baseLayer;
        if (descriptor.kind != DescriptorKind::Image && chip.generation <= Generation::Gfx8)
            cutToSize(surface, *binding);
    }
    if (descriptor.kind == DescriptorKind::DepthTarget) placement.format.hasDepth = true;
    placement.base = splitBaseSwizzle(chip, surface, descriptor.address);
    if (descriptor.kind == DescriptorKind::DepthTarget && chip.generation <= Generation::R700 &&
        format->fields[1].bits) {
        surface.plane = Plane::Stencil8;
        placement.stencil = layoutOf(chip, surface);
        surface.plane = Plane::Depth24;
        placement.format = *formatNamed("Z24_UNORM");
    }
    placement.layout = layoutOf(chip, surface);
    return placement;
}

Placement place(const Chip& chip, std::vector<BoxCopy> copies, const Binding& binding) {
    if (binding.resource.format.find("COMPRESSED") != std::string::npos)
        throw std::runtime_error("its DMA packet does not say how large a block is; see it at a draw that samples it");
    constexpr std::string_view kBySize[] = {"R8_UNORM", "R8G8_UNORM", "R8G8B8A8_UNORM", "R16G16B16A16_UNORM",
                                            "R32G32B32A32_UINT"};
    const CopySide side = copies.back().destination;
    Placement placement{.described = {chip, {}, *side.tiled},
                        .firstLevel = int32_t(binding.level) - int32_t(side.origin.level),
                        .copies = std::move(copies)};
    Surface& surface = placement.described.surface;
    if (chip.generation <= Generation::Gfx8) cutToSize(surface, binding);
    placement.base = splitBaseSwizzle(chip, surface, side.address);
    placement.layout = layoutOf(chip, surface);
    placement.format = *formatNamed(kBySize[floorLog2(surface.bytesPerElement)]);
    return placement;
}

void addDescriptor(EventTexture& texture, const Chip& chip, const DrawResources& resources, uint32_t index) {
    const BoundDescriptor& bound = resources.descriptors[index];
    texture.descriptor = bound.descriptor;
    texture.descriptorIndex = index;
    texture.match = bound.match;
    try {
        texture.placement = place(chip, bound.descriptor, texture.binding);
        texture.whyUnplaced.clear();
    } catch (const std::runtime_error& error) {
        texture.whyUnplaced = error.what();
    }
}

// GCN reads a multisampled texture's FMASK through a descriptor of its own, in a format that holds no colours.
bool markAsFmask(std::vector<EventTexture>& textures) {
    bool marked = false;
    for (EventTexture& texture : textures) {
        if (!texture.placement || texture.descriptor->kind != DescriptorKind::Image) continue;
        Surface& surface = texture.placement->described.surface;
        if (surface.samples == 1) continue;
        marked = surface.metadata.fmask = true;
        texture.placement->metadata = namesOf(surface.metadata);
    }
    return marked;
}

bool isImage(const BoundDescriptor& bound) {
    const Descriptor& descriptor = bound.descriptor;
    return bound.resolution == Resolution::Known && !descriptor.isNull && descriptor.kind != DescriptorKind::Buffer &&
           descriptor.kind != DescriptorKind::Sampler;
}

}  // namespace

const Layout& Placement::layoutAt(uint64_t offset) const {
    return stencil && stencil->texelAt(offset) ? *stencil : layout;
}

std::optional<Texel> Placement::inLayout(Texel texel) const {
    texel.level -= uint32_t(firstLevel);
    texel.slice += firstLayer;
    if (texel.level >= layout.levels.size()) return std::nullopt;
    const Level& level = layout.levels[texel.level];
    const bool inside = texel.x < level.size.width && texel.y < level.size.height && texel.slice < level.size.depth &&
                        texel.sample < level.samples;
    return inside ? std::optional(texel) : std::nullopt;
}

std::vector<EventTexture> texturesOf(const replay::EventState& state, const Chip* chip,
                                     const DrawResources* resources) {
    const auto count = uint32_t(chip && resources ? resources->descriptors.size() : 0);
    std::vector<EventTexture> textures;
    std::vector<bool> taken(count);
    for (const Binding& binding : state.bindings) {
        if (!binding.resource.isImage) continue;
        EventTexture& texture = textures.emplace_back(EventTexture{.name = nameOf(binding), .binding = binding});
        texture.whyUnplaced = !chip ? "there is no run on a Radeon" : "no descriptor of this event is tied to it";
        for (uint32_t index = 0; index < count; ++index) {
            const BoundDescriptor& bound = resources->descriptors[index];
            if (!isImage(bound) ||
                std::ranges::none_of(bound.objects, [&](const Binding& object) { return isSame(object, binding); }))
                continue;
            // Of several that fit alike, each takes another. The layout is the same, but the address may not be.
            if (!texture.descriptor && (bound.match != Match::Ambiguous || !taken[index]))
                addDescriptor(texture, *chip, *resources, index);
            if (bound.match != Match::Ambiguous || texture.descriptorIndex == index) taken[index] = true;
        }
    }
    for (uint32_t index = 0; index < count; ++index) {
        const BoundDescriptor& bound = resources->descriptors[index];
        if (taken[index] || !isImage(bound) || !bound.objects.empty()) continue;
        if (!bound.descriptor.surface && markAsFmask(textures)) continue;
        addDescriptor(textures.emplace_back(
                          EventTexture{.name = fmt::format("{} of no API object", nameOf(bound.descriptor.kind))}),
                      *chip, *resources, index);
    }
    std::ranges::stable_sort(
        textures, {}, [](const EventTexture& texture) { return !texture.binding ? 2 : isTarget(*texture.binding); });
    return textures;
}

void placeByCopies(std::vector<EventTexture>& textures, const HardwareEvent& hardware) {
    const auto texture = std::ranges::find_if(textures, [](const EventTexture& each) {
        return each.binding && each.binding->role == Role::Destination && !each.descriptor;
    });
    std::vector<BoxCopy> copies;
    for (const EventSubmission& submission : hardware.submissions) {
        for (const EventPacket& each : submission.packets) {
            const auto copy = boxCopyOf(each.packet);
            if (!copy || !copy->destination.tiled || copy->source.tiled) continue;
            // The driver may first move other levels into a larger texture.
            if (!copies.empty() && copies[0].destination.address != copy->destination.address) copies.clear();
            copies.push_back(*copy);
        }
    }
    if (texture == textures.end() || copies.empty()) return;
    try {
        texture->placement = place(hardware.chip, std::move(copies), *texture->binding);
        texture->whyUnplaced.clear();
    } catch (const std::runtime_error& error) {
        texture->whyUnplaced = error.what();
    }
}

std::shared_ptr<const SubmissionMemory> runMemoryOf(const HardwareEvent& hardware, std::optional<uint32_t> draw) {
    if (!hardware.draws.empty()) return hardware.draw(draw).memory;
    return hardware.submissions.empty() ? nullptr : hardware.submissions.back().memory;
}

ApiPicture loadPicture(Session& session, EventId event, const EventTexture& texture, uint32_t level, int32_t sample,
                       When when) {
    if (!texture.binding) throw std::runtime_error(fmt::format("the API cannot read {}", texture.name));
    ApiPicture picture{.contents = session.contents(event, {texture.binding->resource.id, level, sample}, when)};
    picture.image = imageOf(*picture.contents);
    picture.image.bottomUp = isBottomUp(texture.binding->resource.id, &*texture.binding);
    return picture;
}

}  // namespace gpuscope::inspect
