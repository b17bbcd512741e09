// Blurs a picture with OpenCL images. Clover has no images, so on a virtual chip this needs rusticl.
#include <vector>

#include "examples/opencl.h"

namespace {

using namespace example;
using Texel = std::array<uint8_t, 4>;

constexpr size_t kSide = 256;
constexpr cl_int kRadius = 3;

const char* const kSource = R"(constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(read_only image2d_t sharp, write_only image2d_t soft, int radius)
{
    const int2 centre = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int y = -radius; y <= radius; ++y)
        for (int x = -radius; x <= radius; ++x)
            sum += read_imagef(sharp, nearest, centre + (int2)(x, y));
    const int width = 2 * radius + 1;
    write_imagef(soft, centre, sum / (float)(width * width));
}
)";

cl_mem makeImage(cl_context context, cl_mem_flags flags, Texel* contents) {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    cl_int status = CL_SUCCESS;
    cl_mem image = clCreateImage2D(context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), &format, kSide, kSide, 0,
                                   contents, &status);
    check(status, "creating an image");
    return image;
}

}  // namespace

int main() {
    std::vector<Texel> picture(kSide * kSide);
    for (size_t y = 0; y < kSide; ++y)
        for (size_t x = 0; x < kSide; ++x)
            picture[y * kSide + x] = {uint8_t(x), uint8_t(y), uint8_t((x / 32 + y / 32) % 2 * 255), 255};

    Kernel kernel(Needs::Images, kSource, "blur");
    cl_mem sharp = makeImage(kernel.context, CL_MEM_READ_ONLY, picture.data());
    cl_mem soft = makeImage(kernel.context, CL_MEM_WRITE_ONLY, nullptr);
    kernel.launch(kSide, sharp, soft, kRadius);
    const std::array<size_t, 3> origin{}, region{kSide, kSide, 1};
    check(clEnqueueReadImage(kernel.queue, soft, CL_TRUE, origin.data(), region.data(), 0, 0, picture.data(), 0,
                             nullptr, nullptr),
          "reading the image");
    for (cl_mem image : {sharp, soft}) clReleaseMemObject(image);
    std::printf("blur: %zux%zu, checksum %08x\n", kSide, kSide, checksum(std::as_bytes(std::span(picture))));
}
