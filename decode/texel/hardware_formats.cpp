// The formats of image descriptors. AMD names a format's fields from the highest bits down, and X is the lowest.
#include <fmt/core.h>

#include <algorithm>

#include "decode/texel/format.h"

namespace gpuscope::decode {
namespace {

// A name in which * stands for the number format.
struct Row {
    uint32_t value;
    std::string_view name;
};

constexpr Row kR600Formats[] = {
    {1, "R8_*"},
    {2, "R4G4_*"},
    {3, "R2G3B3_*"},
    {5, "R16_*"},
    {6, "R16_FLOAT"},
    {7, "R8G8_*"},
    {8, "R5G6B5_*"},
    {9, "R5G5B6_*"},
    {10, "R5G5B5A1_*"},
    {11, "R4G4B4A4_*"},
    {12, "R1G5B5A5_*"},
    {13, "R32_*"},
    {14, "R32_FLOAT"},
    {15, "R16G16_*"},
    {16, "R16G16_FLOAT"},
    {17, "R24_UNORM_G8_UINT"},
    {19, "R8_UINT_G24_UNORM"},
    {21, "R11G11B10_*"},
    {22, "R11G11B10_FLOAT"},
    {23, "R10G11B11_*"},
    {24, "R10G11B11_FLOAT"},
    {25, "R10G10B10A2_*"},
    {26, "R8G8B8A8_*"},
    {27, "R2G10B10A10_*"},
    {28, "R32_FLOAT_G8X24_UINT"},
    {29, "R32G32_*"},
    {30, "R32G32_FLOAT"},
    {31, "R16G16B16A16_*"},
    {32, "R16G16B16A16_FLOAT"},
    {34, "R32G32B32A32_*"},
    {35, "R32G32B32A32_FLOAT"},
    {39, "R8G8_B8G8_UNORM"},
    {40, "G8R8_G8B8_UNORM"},
    {43, "R9G9B9E5_FLOAT"},
    {44, "R8G8B8_*"},
    {45, "R16G16B16_*"},
    {46, "R16G16B16_FLOAT"},
    {47, "R32G32B32_*"},
    {48, "R32G32B32_FLOAT"},
    {49, "BC1_RGBA_*"},
    {50, "BC2_*"},
    {51, "BC3_*"},
    {52, "BC4_*"},
    {53, "BC5_*"},
    {54, "BC6H_*"},
    {55, "BC7_*"},
};

constexpr Row kGcnFormats[] = {
    {1, "R8_*"},
    {2, "R16_*"},
    {3, "R8G8_*"},
    {4, "R32_*"},
    {5, "R16G16_*"},
    {6, "R11G11B10_*"},
    {7, "R10G11B11_*"},
    {8, "R2G10B10A10_*"},
    {9, "R10G10B10A2_*"},
    {10, "R8G8B8A8_*"},
    {11, "R32G32_*"},
    {12, "R16G16B16A16_*"},
    {13, "R32G32B32_*"},
    {14, "R32G32B32A32_*"},
    {16, "R5G6B5_*"},
    {17, "R5G5B5A1_*"},
    {18, "R1G5B5A5_*"},
    {19, "R4G4B4A4_*"},
    {20, "R24_UNORM_G8_UINT"},
    {21, "R8_UINT_G24_UNORM"},
    {22, "R32_FLOAT_G8X24_UINT"},
    {24, "ETC2_RGB8_*"},
    {25, "ETC2_RGBA8_*"},
    {26, "EAC_R11_*"},
    {27, "EAC_RG11_*"},
    {28, "ETC2_RGB8A1_*"},
    {32, "R8G8_B8G8_UNORM"},
    {33, "G8R8_G8B8_UNORM"},
    {34, "R9G9B9E5_FLOAT"},
    {35, "BC1_RGBA_*"},
    {36, "BC2_*"},
    {37, "BC3_*"},
    {38, "BC4_*"},
    {39, "BC5_*"},
    {40, "BC6H_*"},
    {41, "BC7_*"},
    {57, "R4G4_*"},
    {58, "R5G5B6_*"},
};

// From GFX10 on one number stands for both: consecutive values of FORMAT count through the number formats that a data
// format has.
struct Run {
    uint32_t gfx10;  // The first value; 0 where the generation has no such run.
    uint32_t gfx11;
    uint32_t dataFormat;
    std::string_view numberFormats;
};

constexpr Run kRuns[] = {
    {1, 1, 1, "012345"},  {7, 7, 2, "0123457"},  {14, 14, 3, "012345"},  {20, 20, 4, "457"},   {23, 23, 5, "0123457"},
    {30, 0, 6, "012345"}, {36, 30, 6, "7"},      {37, 0, 7, "012345"},   {43, 31, 7, "7"},     {44, 0, 8, "012345"},
    {0, 32, 8, "0145"},   {50, 36, 9, "012345"}, {56, 42, 10, "012345"}, {62, 48, 11, "457"},  {65, 51, 12, "0123457"},
    {72, 58, 13, "457"},  {75, 61, 14, "457"},   {128, 64, 1, "9"},      {129, 65, 3, "9"},    {130, 66, 10, "9"},
    {132, 67, 34, "7"},   {133, 68, 16, "0"},    {134, 69, 17, "0"},     {135, 70, 18, "0"},   {136, 71, 19, "0"},
    {137, 72, 57, "0"},   {140, 75, 4, "7"},     {141, 76, 20, "04"},    {143, 78, 21, "04"},  {145, 80, 22, "47"},
    {147, 82, 32, "0"},   {151, 86, 33, "0"},    {169, 109, 35, "09"},   {171, 111, 36, "09"}, {173, 113, 37, "09"},
    {175, 115, 38, "01"}, {177, 117, 39, "01"},  {179, 119, 40, "01"},   {181, 121, 41, "09"},
};

constexpr std::string_view kNumberFormats[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT",
                                               "SINT",  "",      "FLOAT",   "",        "SRGB"};

std::optional<TexelFormat> lookUp(std::span<const Row> table, uint32_t dataFormat, uint32_t numberFormat) {
    const auto row = std::ranges::find(table, dataFormat, &Row::value);
    if (row == table.end()) return std::nullopt;
    if (!row->name.ends_with('*')) return formatNamed(row->name);
    std::string_view number = numberFormat < std::size(kNumberFormats) ? kNumberFormats[numberFormat] : "";
    if (row->name.starts_with("BC6H")) number = number == "SNORM" ? "SFLOAT" : "UFLOAT";
    return formatNamed(fmt::format("{}{}", row->name.substr(0, row->name.size() - 1), number));
}

}  // namespace

std::optional<TexelFormat> hardwareFormat(Generation generation, uint32_t dataFormat, uint32_t numberFormat) {
    if (generation < Generation::Gfx6) return lookUp(kR600Formats, dataFormat, numberFormat);
    // S8_16 and S8_32: stencil, with the size of the depth that it shares its HTILE with.
    if (generation == Generation::Gfx9 && (dataFormat == 59 || dataFormat == 60)) return formatNamed("R8_UINT");
    if (generation < Generation::Gfx10) return lookUp(kGcnFormats, dataFormat, numberFormat);
    for (const Run& run : kRuns) {
        const uint32_t first = generation == Generation::Gfx11 ? run.gfx11 : run.gfx10;
        if (first && dataFormat - first < run.numberFormats.size())
            return lookUp(kGcnFormats, run.dataFormat, uint32_t(run.numberFormats[dataFormat - first] - '0'));
    }
    return std::nullopt;
}

}  // namespace gpuscope::decode
