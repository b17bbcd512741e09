// Multiplies two matrices with OpenCL, in tiles that each work-group stages in local memory.
#include <vector>

#include "examples/opencl.h"

namespace {

using namespace example;

constexpr cl_uint kSide = 64;
constexpr cl_float kScale = 0.5f;
constexpr size_t kBytes = sizeof(float) * kSide * kSide;

const char* const kSource = R"(#define TILE 8

kernel void matmul(global const float* a, global const float* b, global float* product, uint side, float scale)
{
    local float tileA[TILE][TILE];
    local float tileB[TILE][TILE];
    const uint x = get_local_id(0), y = get_local_id(1);
    const uint column = get_global_id(0), row = get_global_id(1);

    float sum = 0.0f;
    for (uint start = 0; start < side; start += TILE) {
        tileA[y][x] = a[row * side + start + x];
        tileB[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; ++k)
            sum += tileA[y][k] * tileB[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * side + column] = scale * sum;
}
)";

cl_mem makeBuffer(cl_context context, cl_mem_flags flags, float* contents) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), kBytes, contents, &status);
    check(status, "creating a buffer");
    return buffer;
}

}  // namespace

int main() {
    // Small whole numbers, so that every order of summing gives the same bits.
    std::vector<float> a(kSide * kSide), b(a.size()), product(a.size());
    for (size_t i = 0; i < a.size(); ++i) {
        a[i] = float(i % 7) - 3;
        b[i] = float(i % 5) + 1;
    }

    Kernel kernel(Needs::Buffers, kSource, "matmul");
    cl_mem aBuffer = makeBuffer(kernel.context, CL_MEM_READ_ONLY, a.data());
    cl_mem bBuffer = makeBuffer(kernel.context, CL_MEM_READ_ONLY, b.data());
    cl_mem productBuffer = makeBuffer(kernel.context, CL_MEM_WRITE_ONLY, nullptr);
    kernel.launch(kSide, aBuffer, bBuffer, productBuffer, kSide, kScale);
    check(clEnqueueReadBuffer(kernel.queue, productBuffer, CL_TRUE, 0, kBytes, product.data(), 0, nullptr, nullptr),
          "reading the product");
    for (cl_mem buffer : {aBuffer, bBuffer, productBuffer}) clReleaseMemObject(buffer);

    for (size_t i = 0; i < product.size(); ++i) {
        float sum = 0;
        for (size_t k = 0; k < kSide; ++k) sum += a[i / kSide * kSide + k] * b[k * kSide + i % kSide];
        require(product[i] == kScale * sum, "element " + std::to_string(i) + " of the product is wrong");
    }
    std::printf("matmul: %ux%u, checksum %08x\n", kSide, kSide, checksum(std::as_bytes(std::span(product))));
}
