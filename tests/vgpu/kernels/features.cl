/*!
[config]
name: features
clc_version_min: 10
dimensions: 1

[test]
name: waves of a group meet at barriers, and groups meet in an atomic
kernel_name: reduce
global_size: 1600 0 0
local_size: 200 0 0
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 1279200

[test]
name: lanes leave a loop apart
kernel_name: collatz
global_size: 6 0 0
arg_in: 1 buffer uint[6] 1 2 3 7 27 97
arg_out: 0 buffer uint[6] 0 1 7 16 111 118

[test]
name: scratch memory and a call
kernel_name: squares
global_size: 4 0 0
arg_in: 1 buffer int[4] 0 5 99 299
arg_out: 0 buffer int[4] 0 26 9803 89404

[test]
name: doubles are divided exactly at the ends of their range
kernel_name: divide
global_size: 5 0 0
arg_in: 1 buffer double[5] 1 0x1p1000 0x3p-1000 6 -1
arg_in: 2 buffer double[5] 3 0x1p-20 0x1p60 0x1p1023 0
arg_out: 0 buffer double[5] 0x1.5555555555555p-2 0x1p1020 0x3p-1060 0x3p-1022 -inf tolerance 0 ulp

[test]
name: a divisor whose reciprocal overflows
kernel_name: divide
global_size: 1 0 0
arg_in: 1 buffer double[1] 0x3p-1060
arg_in: 2 buffer double[1] 0x1p-1070
arg_out: 0 buffer double[1] 3072 tolerance 0 ulp

[test]
name: narrow and wide integers
kernel_name: integers
global_size: 1 0 0
arg_in: 1 buffer char[4] -128 127 -3 50
arg_in: 2 long -9000000000000000000
arg_out: 0 buffer long[4] -128 127 -70866141732283464 -150

[test]
name: an index is added to and then shifted, which Vega does in one instruction
kernel_name: spread
local_size: 2 0 0
global_size: 2 0 0
arg_in: 0 buffer int[6] 0 0 0 0 0 0
arg_in: 1 int 1
arg_out: 0 buffer int[6] 0 0 7 0 7 0

[test]
name: halves, alone, packed and mixed with floats
kernel_name: halves
global_size: 1 0 0
arg_in: 1 buffer float[4] 1.5 -2.25 2049 0.125
arg_out: 0 buffer float[6] 3072 0.28125 -1.5 -3.25 26624 12 tolerance 0 ulp
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void reduce(global int* total) {
    local int values[200];
    int item = get_local_id(0);
    values[199 - item] = get_global_id(0);
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step && item + step < 200) values[item] += values[item + step];
    }
    if (item == 0) atomic_add(total, values[0]);
}

kernel void collatz(global uint* out, global const uint* in) {
    uint steps = 0;
    for (uint n = in[get_global_id(0)]; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps;
}

__attribute__((noinline)) int pick(const int* values, int index) { return values[index]; }

kernel void squares(global int* out, global const int* in) {
    int values[300], item = get_global_id(0);
    for (int i = 0; i < 300; ++i) values[i] = i * i + item;
    out[item] = pick(values, in[item]);
}

kernel void spread(global int* out, int first) { out[((int)get_local_id(0) + first) * 2] = 7; }

kernel void divide(global double* out, global const double* a, global const double* b) {
    out[get_global_id(0)] = a[get_global_id(0)] / b[get_global_id(0)];
}

kernel void integers(global long* out, global const char4* in, long wide) {
    char4 sums = add_sat(in[0], in[0].zwxy);
    out[0] = sums.x;
    out[1] = sums.y;
    out[2] = wide / in[0].y;
    out[3] = in[0].z * in[0].w;
}

#ifdef cl_khr_fp16
kernel void halves(global float* out, global const float* in) {
    half2 a = {in[0], in[1]}, b = {in[2], in[3]};
    half2 product = a * (half2)(b.x, -b.y);
    out[0] = product.x;
    out[1] = product.y;
    out[2] = a.y / a.x;
    out[3] = (float)a.x * (float)a.y + in[3];
    out[4] = as_short(b.x);
    out[5] = (short)(a.x / b.y);
}
#endif
