// Names a launch's memory and values after the API's arguments, blocks and uniforms.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "decode/text.h"
#include "inspect/debug/target.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {
namespace {

using debug::Kind;
using debug::Space;
using debug::Type;
using replay::Variable;

constexpr uint32_t kMostNamedComponents = 256;  // Of one variable.

// From Gfx9 on, the upper 16 bits of an address may repeat the highest that is used.
uint64_t distance(uint64_t from, uint64_t to) { return (to - from) & decode::kAddressMask; }

// Raw words for a struct.
Type typeOf(const Variable& variable, const std::vector<std::string>& baseTypes) {
    std::string_view name = variable.type;
    name = name.substr(name.rfind(' ') + 1);
    if (size_t(variable.location) < baseTypes.size()) name = baseTypes[size_t(variable.location)];
    return debug::typeNamed(name.substr(0, name.find('*'))).value_or(Type{});
}

Type pointerTo(Type type, Space space = Space::Global) {
    type.isPointer = true;
    type.space = space;
    return type;
}

// Each component has its own name: "scale", "tint.x", "matrix[1].y".
void addValues(DebugTarget& target, const Variable& variable, Type type) {
    const bool isOpaque = variable.kind == replay::ValueKind::Opaque;
    const uint32_t rows = isOpaque ? type.components : variable.rows;
    constexpr Kind kKinds[] = {Kind::Float, Kind::Signed, Kind::Unsigned, Kind::Unsigned};  // By ValueKind.
    type =
        isOpaque ? Type{type.kind, type.bytes} : Type{kKinds[size_t(variable.kind)], uint8_t(variable.componentBytes)};
    const size_t count = std::min<size_t>(variable.value.size() / type.bytes, kMostNamedComponents);
    for (uint32_t index = 0; index < count; ++index) {
        debug::Symbol symbol{variable.name, type};
        const uint32_t row = index % rows, column = index / rows % variable.columns;
        if (variable.count > 1 || (type.kind == Kind::Raw && count > 1))
            symbol.name += fmt::format("[{}]", index / rows / variable.columns);
        else if (index >= rows * variable.columns)
            break;
        if (variable.columns > 1) symbol.name += fmt::format("[{}]", column);
        if (rows > 1) symbol.name += rows <= 4 ? fmt::format(".{}", "xyzw"[row]) : fmt::format(".s{:x}", row);
        std::memcpy(&symbol.bits, &variable.value[size_t{index} * type.bytes], type.bytes);
        target.symbols.push_back(std::move(symbol));
    }
}

// The argument holds its offset in LDS.
void addLocalPointer(DebugTarget& target, const Variable& variable, const Type& type) {
    for (const ConstantBuffer& buffer : target.resources.constants)
        for (const decode::ConstantWord& word : buffer.words)
            if (word.name == variable.name && word.value)
                return target.symbols.push_back({variable.name, pointerTo(type, Space::Lds), *word.value});
}

void addRegion(DebugTarget& target, Region region) {
    if (region.name.empty()) region.name = region.resource;
    if (std::ranges::count(target.regions, region.name, &Region::name)) return;
    target.symbols.push_back({region.name, pointerTo(region.element), region.address});
    if (!region.resource.empty() && region.resource != region.name)
        target.symbols.push_back(
            {region.resource, pointerTo(region.element), region.address - region.offsetInResource});
    target.regions.push_back(std::move(region));
}

}  // namespace

void nameMemory(DebugTarget& target, const std::vector<std::string>& baseTypes) {
    const bool isKernel = !target.api.launch.kernel.empty();
    for (const BoundDescriptor& bound : target.resources.descriptors) {
        if (bound.descriptor.kind != decode::DescriptorKind::Buffer || bound.objects.size() != 1) continue;
        const replay::Binding& binding = bound.objects[0];
        if (binding.resource.id.empty()) continue;
        const uint64_t size = binding.size ? binding.size : binding.resource.bytes - binding.offset;
        addRegion(target, {.name = binding.name,
                           .resource = binding.resource.id,
                           .address = uint64_t(bound.descriptor.address),
                           .size = size,
                           .offsetInResource = binding.offset,
                           .element = isKernel ? typeOf(target.api.variables.at(binding.slot), baseTypes) : Type{},
                           .isWritable = isKernel ? binding.writes : bound.written,
                           .match = bound.match});
    }
    for (const EventTexture& texture : texturesOf(target.api, &target.chip, &target.resources)) {
        if (!texture.binding || !texture.placement) continue;
        addRegion(target, {.name = texture.name,
                           .resource = texture.binding->resource.id,
                           .address = uint64_t(texture.placement->base),
                           .size = texture.placement->layout.size,
                           .isImage = true,
                           .isWritable = texture.binding->writes,
                           .match = texture.match});
    }
    for (const ConstantBuffer& buffer : target.resources.constants) {
        if (buffer.name == "kernel arguments" || buffer.name == "default uniform block")
            addRegion(target, {isKernel ? "kernarg" : "uniforms", "", uint64_t(*buffer.address), buffer.bytes});
    }
    for (const Variable& variable : target.api.variables) {
        const Type type = isKernel ? typeOf(variable, baseTypes) : Type{};
        if (variable.localBytes) addLocalPointer(target, variable, type);
        if (isKernel || variable.kind != replay::ValueKind::Opaque) addValues(target, variable, type);
    }
}

bool DebugTarget::isAlias(const debug::Symbol& symbol) const {
    return std::ranges::count(regions, symbol.name, &Region::resource) &&
           !std::ranges::count(regions, symbol.name, &Region::name);
}

debug::Span DebugTarget::byteOf(const std::string& resource, uint64_t byte) const {
    for (const Region& region : regions)
        if (region.resource == resource && byte - region.offsetInResource < region.size)
            return {Space::Global, region.address + byte - region.offsetInResource, 1};
    throw std::runtime_error(fmt::format("the launch's code uses no binding that holds byte {} of {}", byte, resource));
}

const Region* DebugTarget::regionAt(uint64_t address) const {
    const auto found = std::ranges::find_if(
        regions, [&](const Region& region) { return distance(region.address, address) < region.size; });
    return found == regions.end() ? nullptr : &*found;
}

std::string DebugTarget::nameOf(Space space, uint64_t address) const {
    static const Region kLds{.name = "lds"};
    const Region* region = space == Space::Lds ? &kLds : regionAt(address);
    if (!region) return fmt::format("{:#x}", address);
    const uint64_t inside = distance(region->address, address), stride = region->element.stride();
    return fmt::format("{}[{}]{}", region->name, inside / stride,
                       inside % stride ? fmt::format("+{}", inside % stride) : "");
}

}  // namespace gpuscope::inspect
