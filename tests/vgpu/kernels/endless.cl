/*!
[config]
name: endless
clc_version_min: 10

[test]
name: endless
kernel_name: endless
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 1
!*/
kernel void endless(global volatile int* out) {
    while (*out == 0) continue;
    *out = 1;
}
