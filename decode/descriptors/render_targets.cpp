// Colour, depth and stencil targets, from the CB and DB registers.
#include <fmt/core.h>

#include <algorithm>

#include "decode/descriptors/surface_fields.h"
#include "decode/packets/register_state.h"

namespace gpuscope::decode {
namespace {

using enum Generation;

// Those of the registers that the generation has and a packet has set.
void addRegisters(Descriptor& target, const RegisterState& state, std::string_view prefix,
                  std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        const Register* format = state.table().named(fmt::format("{}{}", prefix, name));
        const auto value = format ? state.value(format->offset) : std::nullopt;
        if (value) target.words.push_back(state.table().decode(format->offset, *value));
    }
}

GpuAddress baseAddress(const RegisterState& state, const std::string& low, std::string_view highSuffix) {
    const uint64_t high = state.value(low + std::string(highSuffix)).value_or(0) & 0xff;
    return GpuAddress{high << 40 | uint64_t{state.value(low).value_or(0)} << 8};
}

// Takes the pair that GFX6 to GFX9 use; later generations number each pair.
void setGcnFormat(Descriptor& target, Generation generation, uint32_t dataFormat, uint32_t numberFormat) {
    target.dataFormat = generation < Gfx10 ? dataFormat : 0;
    target.numberFormat = generation < Gfx10 ? numberFormat : 0;
    const auto wanted = hardwareFormat(Gfx9, dataFormat, numberFormat);
    constexpr uint32_t kUncompressedFormats = 160;
    for (uint32_t value = 1; wanted && target.dataFormat == 0 && value < kUncompressedFormats; ++value) {
        const auto format = hardwareFormat(generation, value, 0);
        if (format && format->name == wanted->name) target.dataFormat = value;
    }
}

// COMP_SWAP means one thing for each number of components.
Swizzle swappedChannels(const Descriptor& target, Generation generation) {
    using enum Channel;
    constexpr Swizzle kBySwap[4][4] = {
        {{X, Zero, Zero, One}, {Zero, X, Zero, One}, {Zero, Zero, X, One}, {Zero, Zero, Zero, X}},
        {{X, Y, Zero, One}, {X, Zero, Zero, Y}, {Y, X, Zero, One}, {Y, Zero, Zero, X}},
        {{X, Y, Z, One}, {X, Y, Zero, Z}, {Z, Y, X, One}, {Z, Y, Zero, X}},
        {{X, Y, Z, W}, {Z, Y, X, W}, {W, Z, Y, X}, {Y, Z, W, X}},
    };
    const auto format = hardwareFormat(generation, target.dataFormat, target.numberFormat);
    const auto components = format ? std::ranges::count_if(format->fields, &TexelField::bits) : 4;
    return kBySwap[std::max<ptrdiff_t>(components, 1) - 1][target["COMP_SWAP"]];
}

void setLayers(Descriptor& target, Surface& surface) {
    target.baseLayer = target["SLICE_START_HI"] << 11 | target["SLICE_START"];
    target.lastLayer = target["SLICE_MAX_HI"] << 11 | target["SLICE_MAX"];
    surface.depth = target.lastLayer + 1;
}

// Up to Evergreen a target has as many samples as the rasteriser.
uint32_t rasterSamples(const RegisterState& state) {
    return 1U << state.field("PA_SC_AA_CONFIG", "MSAA_NUM_SAMPLES").value_or(0);
}

Surface colorSurface(Descriptor& target, const RegisterState& state, const std::string& prefix) {
    const Generation generation = state.generation();
    Surface surface;
    setLayers(target, surface);
    surface.samples = generation <= Evergreen ? rasterSamples(state) : 1U << target["NUM_FRAGMENTS"];
    surface.metadata = {.cmask = target["FAST_CLEAR"] || target["TILE_MODE"] == 1,
                        .fmask = target["COMPRESSION"] || target["TILE_MODE"] == 2,
                        .dcc = target["DCC_ENABLE"] || target["FDCC_ENABLE"]};
    if (generation >= Gfx9) {
        constexpr uint32_t kVolume = 2;
        if (target["RESOURCE_TYPE"] == kVolume) surface.type = SurfaceType::Volume;
        surface.width = target["MIP0_WIDTH"] + 1;
        surface.height = target["MIP0_HEIGHT"] + 1;
        surface.depth = target["MIP0_DEPTH"] + 1;
        surface.levels = target["MAX_MIP"] + 1;
        surface.swizzleMode = target["COLOR_SW_MODE"];
        if (generation == Gfx9 && surface.swizzleMode == 0) surface.pitch = target["EPITCH"] + 1;
        target.baseLevel = target.lastLevel = target["MIP_LEVEL"];
    } else if (generation <= R700) {
        setPaddedSize(surface, target["PITCH_TILE_MAX"], target["SLICE_TILE_MAX"]);
    } else {
        setPaddedSize(surface, state.field(prefix + "PITCH", "TILE_MAX").value_or(0),
                      state.field(prefix + "SLICE", "TILE_MAX").value_or(0));
    }
    if (generation <= Cayman) surface.tile = tileParameters(target);
    if (generation >= Gfx6 && generation <= Gfx8) surface.tileIndex = target["TILE_MODE_INDEX"];
    return surface;
}

void setDepthFormat(Descriptor& target, Generation generation) {
    // By the register's FORMAT.
    constexpr uint32_t kR600[] = {0, 5, 17, 17, 18, 18, 14, 28}, kEvergreen[] = {0, 5, 17, 14}, kGcn[] = {0, 2, 20, 4};
    const bool stencil = target.kind == DescriptorKind::StencilTarget;
    const uint32_t format = target["FORMAT"];
    if (generation >= Gfx6) {
        setGcnFormat(target, generation, stencil ? 1 : kGcn[format], stencil ? kUint : format == 3 ? kFloat : kUnorm);
    } else {
        target.dataFormat = stencil ? 1 : generation <= R700 ? kR600[format] : kEvergreen[format];
        target.numberFormat = stencil ? kUint : kUnorm;
    }
    target.channels = {Channel::X, Channel::Zero, Channel::Zero, Channel::One};
}

std::optional<Descriptor> depthTarget(const RegisterState& state, DescriptorKind kind) {
    const Generation generation = state.generation();
    const bool stencil = kind == DescriptorKind::StencilTarget;
    const std::string prefix = stencil ? "DB_STENCIL_" : generation <= R700 ? "DB_DEPTH_" : "DB_Z_";
    if (!state.field(prefix + "INFO", "FORMAT").value_or(0)) return std::nullopt;

    // Fields are found in the first word that has them, so a stencil target's own come before those that it shares.
    Descriptor target{kind};
    addRegisters(target, state, prefix, {"INFO", "BASE", "READ_BASE", "READ_BASE_HI", "WRITE_BASE", "WRITE_BASE_HI"});
    if (stencil) addRegisters(target, state, "DB_", {"Z_INFO"});
    if (generation >= Gfx7 && generation <= Gfx8) addRegisters(target, state, "DB_", {"DEPTH_INFO"});
    addRegisters(target, state, "DB_", {"DEPTH_VIEW", generation >= Gfx10 ? "DEPTH_SIZE_XY" : "DEPTH_SIZE"});
    if (generation <= Gfx8) addRegisters(target, state, "DB_", {"DEPTH_SLICE"});
    target.address = baseAddress(state, prefix + (generation <= R700 ? "BASE" : "WRITE_BASE"), "_HI");
    setDepthFormat(target, generation);

    Surface surface;
    setLayers(target, surface);
    surface.samples = generation <= Evergreen ? rasterSamples(state) : 1U << target["NUM_SAMPLES"];
    surface.metadata.htile = target["TILE_SURFACE_ENABLE"] && !target["TILE_STENCIL_DISABLE"];
    if (surface.metadata.htile) addRegisters(target, state, "DB_", {"HTILE_DATA_BASE"});
    if (generation >= Gfx9) {
        surface.width = target["X_MAX"] + 1;
        surface.height = target["Y_MAX"] + 1;
        surface.levels = target["MAXMIP"] + 1;
        surface.swizzleMode = target["SW_MODE"];
        target.baseLevel = target.lastLevel = target["MIPID"];
    } else {
        setPaddedSize(surface, target["PITCH_TILE_MAX"], target["SLICE_TILE_MAX"]);
        surface.tile = tileParameters(target);
        surface.tile.microMode = MicroMode::Depth;
        if (generation == Gfx6) surface.tileIndex = target["TILE_MODE_INDEX"];
    }
    completeSurface(target, generation, surface, generation >= Gfx9 ? "2D" : "padded");
    return target;
}

}  // namespace

std::optional<Descriptor> colorTarget(const RegisterState& state, uint32_t slot) {
    const Generation generation = state.generation();
    const std::string prefix = fmt::format("CB_COLOR{}_", slot);
    if (!state.field(prefix + "INFO", "FORMAT").value_or(0)) return std::nullopt;

    Descriptor target{.kind = DescriptorKind::ColorTarget, .slot = slot};
    addRegisters(target, state, prefix, {"BASE", "BASE_EXT", "INFO", "VIEW", "ATTRIB", "ATTRIB2", "ATTRIB3"});
    if (generation <= Gfx8) addRegisters(target, state, prefix, {"SIZE", "PITCH", "SLICE", "DIM"});
    if (generation == Gfx9) addRegisters(target, state, fmt::format("CB_MRT{}_", slot), {"EPITCH"});
    addRegisters(target, state, prefix, {"CMASK", "FMASK", "DCC_CONTROL", "FDCC_CONTROL", "DCC_BASE"});
    target.address = baseAddress(state, prefix + "BASE", "_EXT");

    constexpr uint32_t kNumberSrgb = 6;
    target.dataFormat = target["FORMAT"];
    target.numberFormat = target["NUMBER_TYPE"] == kNumberSrgb ? kSrgb : target["NUMBER_TYPE"];
    if (generation >= Gfx6) setGcnFormat(target, generation, target.dataFormat, target.numberFormat);
    target.channels = swappedChannels(target, generation);

    if (target["RAT"] && target["RESOURCE_TYPE"] == 0) {
        const auto format = hardwareFormat(generation, target.dataFormat, target.numberFormat);
        target.kind = DescriptorKind::Buffer;
        target.stride = format ? format->bytesPerElement : 4;
        target.bytes = (uint64_t{state.value(prefix + "DIM").value_or(0)} + 1) * target.stride;
        target.summary = fmt::format("{} bytes, at {:#x}", target.bytes, uint64_t(target.address));
        return target;
    }
    completeSurface(target, generation, colorSurface(target, state, prefix), generation >= Gfx9 ? "2D" : "padded");
    return target;
}

std::vector<Descriptor> renderTargets(const RegisterState& state) {
    std::vector<Descriptor> targets;
    const uint32_t mask = state.value("CB_TARGET_MASK").value_or(~0U);
    for (uint32_t slot = 0; slot < 8; ++slot) {
        auto target = mask >> 4 * slot & 0xf ? colorTarget(state, slot) : std::nullopt;
        if (target && !(*target)["RAT"]) targets.push_back(std::move(*target));
    }
    for (const DescriptorKind kind : {DescriptorKind::DepthTarget, DescriptorKind::StencilTarget}) {
        if (auto target = depthTarget(state, kind)) targets.push_back(std::move(*target));
    }
    return targets;
}

}  // namespace gpuscope::decode
