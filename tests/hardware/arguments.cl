/*!
[config]
name: arguments of every size
dimensions: 1
global_size: 8 0 0
local_size: 4 0 0

[test]
kernel_name: combine
arg_out: 0 buffer float[8] 123 124 125 126 127 128 129 130
arg_in: 1 char -3
arg_in: 2 float4 1.5 2.5 3.5 4.5
arg_in: 3 buffer int[8] 0 1 2 3 4 5 6 7
arg_in: 4 short 100
arg_in: 5 long 21
arg_in: 6 uint 77
!*/

kernel void combine(global float* out, char small, float4 wide, global const int* in, short medium, long large,
                uint ignored) {
    size_t item = get_global_id(0);
    out[item] = small + wide.x + wide.z + in[item] + medium + (int)large;
}
