/*!
[config]
name: Each kernel is right, and has one bug when PLANTED has its bit
clc_version_min: 11
dimensions: 1
global_size: 256 0 0
local_size: 128 0 0

[test]
name: neighbour
kernel_name: neighbour
arg_out: 0 buffer int[256] repeat 0 tolerance 1000000
arg_in: 1 buffer int[256] repeat 1
arg_in: 2 buffer int[256] repeat 2
arg_in: 3 int 0
arg_in: 4 int 1

[test]
name: reverse
kernel_name: reverse
arg_out: 0 buffer int[256] repeat 0 tolerance 1000000

[test]
name: count
kernel_name: count
arg_out: 0 buffer int[256] repeat 0 tolerance 1000000

[test]
name: by_hand
kernel_name: by_hand
arg_out: 0 buffer int[256] repeat 0 tolerance 1000000
!*/

#define BUG(name) !!((PLANTED) & name)
enum { overrun = 1, underrun = 2, race = 4, same_store = 8, lds_overrun = 16, unwritten = 32, divergent = 64 };
enum { early_return = 128, no_wait = 256 };

// Mesa puts buffers of this size side by side, so one element further is the next argument's.
kernel void neighbour(global int* out, global const int* a, global const int* b, int zero, int one) {
    const int i = get_global_id(0) + zero;
    const int next = a[i + one * (BUG(overrun) || i < 255)];
    out[i - one * BUG(underrun)] = next + b[i];
}

kernel void reverse(global int* out) {
    local int shared[128];
    const int i = get_local_id(0);
    if (BUG(early_return) && i >= 64) return;
    shared[BUG(same_store) ? i & ~1 : i] = i;
    if (!BUG(race) && (!BUG(divergent) || i != 70)) barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[(BUG(early_return) ? i : BUG(same_store) ? i & ~1 : 127 - i) + 4096 * BUG(lds_overrun)];
}

// Atomics, a flag that all raise, and bytes of one word that belong to different waves are no races.
kernel void count(global int* out) {
    local int total, flag;
    local uchar bytes[128];
    const int i = get_local_id(0), mixed = i % 64 * 2 + i / 64;
    if (i == 0 && !BUG(unwritten)) total = 0;
    *(volatile local int*)&flag = 1;
    ((volatile local uchar*)bytes)[mixed] = i;
    const int own = ((volatile local uchar*)bytes)[mixed];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&total);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = total + flag + own + bytes[i];
}

kernel void by_hand(global int* out) {
    local int shared[128];
    local int* const own = &shared[get_local_id(0)];
    *(volatile local int*)own = 5;
    int value;
    __asm__ volatile("ds_read_b32 %0, %1\n ds_read_b32 v20, %1" : "=&v"(value) : "v"(own) : "v20", "memory");
    __asm__ volatile("s_waitcnt lgkmcnt(%0)" : : "n"(BUG(no_wait) ? 2 : 1));
    __asm__ volatile("v_or_b32 %0, 1, %0\n s_waitcnt lgkmcnt(0)" : "+v"(value));
    out[get_global_id(0)] = value;
}
