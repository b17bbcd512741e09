#include "vgpu/images/texel_codec.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <stdexcept>

#include "decode/texel/numbers.h"
#include "plugins/loader/registry.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode;

constexpr uint32_t kUint = 4, kSint = 5;

const plugins::Registry& loadedPlugins() {
    static const plugins::Registry registry = plugins::loadPlugins(
        plugins::searchFolders(std::filesystem::read_symlink("/proc/self/exe").parent_path() / "plugins"));
    return registry;
}

TexelFormat formatOf(Generation generation, const Descriptor& descriptor) {
    if (descriptor.dataFormat == 0) return {};
    auto format = hardwareFormat(generation, descriptor.dataFormat, descriptor.numberFormat);
    if (!format) {
        throw std::runtime_error(fmt::format("data format {} with number format {} is not implemented",
                                             descriptor.dataFormat, descriptor.numberFormat));
    }
    if (format->packing == Packing::Blocks) {
        format->decoder = loadedPlugins().blockDecoder(format->name, format->blockWidth, format->blockHeight,
                                                       format->bytesPerElement);
    }
    // Up to Gfx8 a buffer's two bits of alpha have no sign in any format. Compilers make up for it.
    TexelField& alpha = format->fields[3];
    if (descriptor.kind == DescriptorKind::Buffer && generation <= Generation::Gfx8 && alpha.bits == 2)
        alpha.number = TexelNumber(uint8_t(alpha.number) & ~1);
    return *format;
}

}  // namespace

TexelCodec::TexelCodec(Generation generation, const Descriptor& descriptor)
    : format_(formatOf(generation, descriptor)),
      select_(descriptor.channels),
      isInteger_(descriptor.numberFormat == kUint || descriptor.numberFormat == kSint) {
    unselect_.fill(Channel::Zero);
    for (size_t channel = 4; channel-- > 0;) {
        if (select_[channel] <= Channel::W) unselect_[size_t(select_[channel])] = Channel(channel);
    }
    keepsBits_ = format_.packing == Packing::Plain && std::ranges::all_of(format_.fields, [](const TexelField& field) {
                     return !field.bits || field.number == TexelNumber::Uint ||
                            (field.bits == 32 && field.number == TexelNumber::Float);
                 });
}

Rgba TexelCodec::clamped(Rgba fields) const {
    for (size_t f = 0; f < 4; ++f) {
        TexelField field = format_.fields[f];
        if (format_.packing == Packing::Blocks && !format_.name.ends_with("FLOAT"))
            field = {.bits = 8, .number = format_.name.ends_with("SNORM") ? TexelNumber::Snorm : TexelNumber::Unorm};
        if (!field.bits || field.number == TexelNumber::Float) continue;
        const auto limit = [&](double far) { return numberOf(field, bitsOf(field, far)); };
        fields[f] = fields[f] > limit(-1e10) ? std::min(fields[f], limit(1e10)) : limit(-1e10);
    }
    return fields;
}

Channels TexelCodec::registersOf(const Rgba& channels) const {
    Channels registers{};
    for (size_t c = 0; c < 4; ++c)
        registers[c] = isInteger_ ? uint32_t(int64_t(channels[c])) : std::bit_cast<uint32_t>(float(channels[c]));
    return registers;
}

Rgba TexelCodec::valuesOf(const Channels& registers) const {
    const bool isSigned = format_.fields[0].number == TexelNumber::Sint;
    Rgba values{};
    for (size_t c = 0; c < 4; ++c) {
        const uint32_t bits = registers[c];
        values[c] = !isInteger_ ? double{std::bit_cast<float>(bits)} : isSigned ? double(int32_t(bits)) : double(bits);
    }
    return values;
}

// Keeping the bits is faster, and leaves a signalling NaN as it is.
Channels TexelCodec::load(const std::byte* element, uint32_t x, uint32_t y) const {
    if (!keepsBits_ || !element) return registersOf(selected(fieldsAt(element, x, y)));
    const Element whole = elementAt(element, bytes());
    const uint32_t one = isInteger_ ? 1 : std::bit_cast<uint32_t>(1.0F);
    const auto& fields = format_.fields;
    const uint32_t choices[] = {bitsIn(whole, fields[0]),
                                bitsIn(whole, fields[1]),
                                bitsIn(whole, fields[2]),
                                fields[3].bits ? bitsIn(whole, fields[3]) : one,
                                0,
                                one};
    return {choices[size_t(select_[0])], choices[size_t(select_[1])], choices[size_t(select_[2])],
            choices[size_t(select_[3])]};
}

Element TexelCodec::pack(const Channels& registers) const {
    if (format_.blockWidth > 1) throw std::runtime_error(fmt::format("{} cannot be written", format_.name));
    if (!keepsBits_) return packFields(format_, srgbEncoded(format_, fieldsFor(valuesOf(registers))));
    Element element = 0;
    for (size_t f = 0; f < 4; ++f) {
        const TexelField& field = format_.fields[f];
        if (unselect_[f] <= Channel::W)
            element |= Element{std::min(registers[size_t(unselect_[f])], bitsIn(~Element{0}, field))} << field.shift;
    }
    return element;
}

Element TexelCodec::bitsFor(uint32_t mask) const {
    Element kept = 0;
    for (size_t f = 0; f < 4; ++f) {
        if (unselect_[f] > Channel::W || !(mask >> size_t(unselect_[f]) & 1)) kept |= maskOf(format_.fields[f]);
    }
    return ~kept;
}

}  // namespace gpuscope::vgpu
