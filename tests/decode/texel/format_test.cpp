#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gmock/gmock.h>

#include "decode/texel/picture.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using testing::ElementsAre;

template <class T, size_t N>
Picture rowOf(std::string_view format, const T (&values)[N]) {
    const TexelFormat named = formatNamed(format).value();
    return {named, uint32_t(sizeof values / named.bytesPerElement), 1, std::as_bytes(std::span(values))};
}

TEST(TexelFormat, RefusesNamesThatSpellNoFormat) {
    for (const char* name : {"", "R8", "R7_UNORM", "R8_FLOAT", "R1G7_SNORM", "R8G8B8A8R8_UNORM", "R64_UINT", "Q8_UNORM",
                             "X8_UNORM", "BC7_SNORM", "ASTC_3x3_UNORM"})
        EXPECT_FALSE(formatNamed(name)) << name;
    EXPECT_EQ(formatNamed("astc_10x6_srgb")->name, "ASTC_10x6_SRGB");
}

// The values of FORMAT are those of AMD's RDNA instruction set manuals.
TEST(TexelFormat, HardwareNumbersNameTheSameFormatsOnEveryGeneration) {
    const auto name = [](Generation generation, uint32_t data, uint32_t number = 0) {
        return hardwareFormat(generation, data, number).value().name;
    };
    EXPECT_THAT((std::array{name(Generation::Evergreen, 26, 9), name(Generation::Gfx8, 10, 9),
                            name(Generation::Gfx10, 130), name(Generation::Gfx11, 66)}),
                testing::Each("R8G8B8A8_SRGB"));
    EXPECT_THAT((std::array{name(Generation::R700, 22), name(Generation::Gfx6, 6, 7), name(Generation::Gfx10_3, 36),
                            name(Generation::Gfx11, 30)}),
                testing::Each("R11G11B10_FLOAT"));
    EXPECT_THAT((std::array{name(Generation::Cayman, 54, 1), name(Generation::Gfx9, 40, 1),
                            name(Generation::Gfx10, 180), name(Generation::Gfx11, 120)}),
                testing::Each("BC6H_SFLOAT"));
    EXPECT_FALSE(hardwareFormat(Generation::Gfx10, 0, 0));
}

TEST(Picture, DisplayKeepsSrgbEncodedAndShowsDepthInGreyOverItsOwnRange) {
    const uint8_t srgb[] = {10, 128, 200, 77};
    EXPECT_THAT(displayPixels(rowOf("B8G8R8A8_SRGB", srgb)), ElementsAre(200, 128, 10, 77));
    EXPECT_THAT(displayPixels(rowOf("B8G8R8A8_SRGB", srgb), {.channels = {false, false, false, true}}),
                ElementsAre(77, 77, 77, 255));
    EXPECT_NEAR(texelValue(rowOf("B8G8R8A8_SRGB", srgb), 0, 0)[1], 0.21586, 1e-5);
    const float depths[] = {0.75F, 1};
    const Picture depth = rowOf("Z32_FLOAT", depths);
    EXPECT_THAT(displayPixels(depth, {defaultRange(depth)}), ElementsAre(0, 0, 0, 255, 255, 255, 255, 255));
}

TEST(Picture, APairSharesRedAndBlue) {
    const uint8_t pair[] = {1, 2, 3, 4};
    EXPECT_THAT(displayPixels({*formatNamed("R8G8_B8G8_UNORM"), 2, 1, std::as_bytes(std::span(pair))}),
                ElementsAre(1, 2, 3, 255, 1, 4, 3, 255));
}

TEST(Picture, AFieldThatNoChannelSelectsIsUnknown) {
    const uint8_t rgb[] = {1, 2, 3};
    const TexelFormat bgrx =
        hardwareFormat(Generation::Gfx8, 10, 0)->swizzled({Channel::Z, Channel::Y, Channel::X, Channel::One});
    const Converted converted = convert(rowOf("R8G8B8_UNORM", rgb), bgrx);
    EXPECT_THAT(converted.bytes, ElementsAre(std::byte{3}, std::byte{2}, std::byte{1}, testing::_));
    EXPECT_EQ(converted.knownBytes, 0b0111U);
}

TEST(Picture, TooFewBytesAndAMissingDecoderAreErrors) {
    const std::byte block[16] = {};
    EXPECT_THROW(texelValues({*formatNamed("R8_UNORM"), 5, 4, block}), std::runtime_error);
    EXPECT_THROW(texelValues({*formatNamed("BC7_UNORM"), 4, 4, block}), std::runtime_error);
}

// An OpenCL implementation fills an image with a colour, in every format that it has.
TEST(TexelFormat, ReadsTheColourThatOpenClWrote) {
    setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr))
        GTEST_SKIP() << "PoCL is not installed";
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    std::array<cl_image_format, 256> formats{};
    cl_uint count = 0;
    clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(), formats.data(),
                               &count);
    EXPECT_GT(count, 20U);
    for (const cl_image_format& offered : std::span(formats).first(count)) {
        const TexelFormat format = clImageFormat(offered.image_channel_order, offered.image_channel_data_type).value();
        const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 1, 1};
        cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &offered, &shape, nullptr, nullptr);
        const float fractions[] = {0.2F, 0.4F, 0.6F, 0.8F};
        const int32_t integers[] = {20, 40, 60, 80};
        const size_t origin[] = {0, 0, 0};
        const size_t region[] = {1, 1, 1};
        std::byte bytes[16] = {};
        clEnqueueFillImage(queue, image, format.isInteger() ? static_cast<const void*>(integers) : fractions, origin,
                           region, 0, nullptr, nullptr);
        ASSERT_EQ(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, bytes, 0, nullptr, nullptr),
                  CL_SUCCESS);
        const Rgba value = texelValue({format, 1, 1, bytes}, 0, 0);
        for (size_t channel = 0; channel < 4; ++channel) {
            if (format.swizzle[channel] > Channel::W) continue;
            EXPECT_NEAR(value[channel], format.isInteger() ? double(integers[channel]) : fractions[channel], 1.0 / 127)
                << format.name;
        }
        clReleaseMemObject(image);
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

}  // namespace
}  // namespace gpuscope::test
