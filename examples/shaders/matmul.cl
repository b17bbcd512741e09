// Each work-item computes a TILE x TILE block of c = a * b. Larger tiles load less and hold more.
#ifndef TILE
#define TILE 4
#endif

kernel void matmul(global const float* a, global const float* b, global float* c, int size) {
    const int row = get_global_id(1) * TILE, column = get_global_id(0) * TILE;
    float sum[TILE][TILE] = {{0}};
    for (int k = 0; k < size; ++k) {
#pragma unroll
        for (int y = 0; y < TILE; ++y) {
#pragma unroll
            for (int x = 0; x < TILE; ++x) sum[y][x] += a[(row + y) * size + k] * b[k * size + column + x];
        }
    }
#pragma unroll
    for (int y = 0; y < TILE; ++y) {
#pragma unroll
        for (int x = 0; x < TILE; ++x) c[(row + y) * size + column + x] = sum[y][x];
    }
}
