#include "viewers/hardware/address_links.h"

#include <algorithm>

namespace gpuscope::viewers {

using namespace inspect;

std::optional<Link> linkToByte(const EventReport& report, decode::GpuAddress address) {
    if (!uint64_t(address) || !report.hardware || (!report.event && !report.selection.submission)) return std::nullopt;
    for (size_t index = 0; index < report.textures.size(); ++index) {
        const std::optional<Placement>& placement = report.textures[index].placement;
        if (!placement) continue;
        // A descriptor's own address has the swizzle in its low bits.
        const std::optional<decode::Descriptor>& descriptor = report.textures[index].descriptor;
        const uint64_t offset =
            descriptor && address == descriptor->address ? 0 : uint64_t(address) - uint64_t(placement->base);
        if (offset < placement->layout.size) return Link{Link::To::TextureByte, index, offset};
    }
    return Link{Link::To::Address, uint64_t(address)};
}

Link advanced(Link byte, uint64_t bytes) {
    (byte.to == Link::To::Address ? byte.index : byte.part) += bytes;
    return byte;
}

std::optional<Link> linkToTarget(const EventReport& report, const decode::DecodedWord& word) {
    if (!word.value || word.fields.size() != 1 || word.fields[0].format->type != decode::FieldType::Address)
        return std::nullopt;
    const auto holds = [&](decode::GpuAddress address) {
        return word.value == uint32_t(uint64_t(address) >> 8) || word.value == uint32_t(uint64_t(address));
    };
    for (size_t index = 0; index < report.shaders.size(); ++index)
        if (holds(report.shaders[index].shader.address.value_or(decode::GpuAddress{})))
            return Link{Link::To::Instructions, index, 0, {0}};
    for (size_t index = 0; index < report.resources.descriptors.size(); ++index)
        if (holds(report.resources.descriptors[index].descriptor.address)) return Link{Link::To::Descriptor, index};
    return std::nullopt;
}

std::optional<Link> linkToResource(const EventReport& report, std::string_view id) {
    if (id.empty() || !report.state) return std::nullopt;
    for (size_t index = 0; index < report.textures.size(); ++index)
        if (const auto& binding = report.textures[index].binding; binding && binding->resource.id == id)
            return Link{Link::To::Texture, index};
    for (size_t index = 0; index < report.state->bindings.size(); ++index)
        if (report.state->bindings[index].resource.id == id) return Link{Link::To::Buffer, index};
    return std::nullopt;
}

std::optional<Link> linkToConstant(const EventReport& report, std::string_view name) {
    for (size_t index = 0; !name.empty() && index < report.resources.constants.size(); ++index) {
        const std::vector<decode::ConstantWord>& words = report.resources.constants[index].words;
        const auto found = std::ranges::find_if(words, [&](const decode::ConstantWord& word) {
            return word.name.starts_with(name) &&
                   (word.name.size() == name.size() || word.name[name.size()] == '.' || word.name[name.size()] == '[');
        });
        if (found != words.end()) return Link{Link::To::Constant, index, uint64_t(found - words.begin())};
    }
    return std::nullopt;
}

}  // namespace gpuscope::viewers
