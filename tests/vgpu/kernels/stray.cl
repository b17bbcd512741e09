/*!
[config]
name: stray
clc_version_min: 10

[test]
name: stray
kernel_name: stray
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 1
!*/
kernel void stray(global volatile int* out) {
    out[1L << 34] = 1;
    *out = 1;
}
