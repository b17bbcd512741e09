/*!
[config]
name: message
clc_version_min: 10

[test]
name: message
kernel_name: message
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 1
!*/
kernel void message(global volatile int* out) {
    __asm__ volatile("s_sendmsg sendmsg(MSG_INTERRUPT)");
    *out = 1;
}
