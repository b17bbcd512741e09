#!/usr/bin/env python3
"""Times a CLBlast routine on the first OpenCL device. Usage: blas_workloads.py gemm|gemv|dot SIDE REPEATS

CLBlast picks its kernels' parameters by device, so they are fixed here: every device then runs the same work-items.
"""

import ctypes
import sys
import time
import zlib
from ctypes import byref, c_char_p, c_float, c_size_t, c_uint64, c_void_p

PARAMETERS = {
    "GemmRoutine": {"XGEMM_MIN_INDIRECT_SIZE": 4096},
    "XgemmDirect": dict(KWID=2, MDIMAD=8, MDIMCD=8, NDIMBD=8, NDIMCD=8, PADA=1, PADB=1, VWMD=2, VWND=2, WGD=32),
    "Xdot": {"WGS1": 128, "WGS2": 32},
    "Xgemv": {"WGS1": 64, "WPT1": 1},
    "XgemvFast": {"VW2": 1, "WGS2": 64, "WPT2": 1},
}
ALL_DEVICES, COPY_HOST_POINTER, SINGLE, COLUMN_MAJOR, NO_TRANSPOSE = 0xFFFFFFFF, 1 << 5, 32, 102, 111

# Oclgrind preloads its OpenCL, so functions are looked up in the whole process.
blas = ctypes.CDLL("libclblast.so.1", ctypes.RTLD_GLOBAL)
cl = ctypes.CDLL(None)
routine, side, repeats = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])


def create(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


def check(status):
    assert status == 0, f"error {status}"


platform, device = c_void_p(), c_void_p()
check(cl.clGetPlatformIDs(1, byref(platform), None))
check(cl.clGetDeviceIDs(platform, c_uint64(ALL_DEVICES), 1, byref(device), None))
context = create(cl.clCreateContext, None, 1, byref(device), None, None)
queue = create(cl.clCreateCommandQueue, context, device, c_uint64(0))
for kernel, values in PARAMETERS.items():
    names, numbers = (c_char_p * len(values))(*map(str.encode, values)), (c_size_t * len(values))(*values.values())
    check(blas.CLBlastOverrideParameters(device, kernel.encode(), SINGLE, c_size_t(len(values)), names, numbers))

# Small whole numbers, whose products are exact with or without a fused multiply-add.
host = (c_float * (side * side))(*(i % 13 for i in range(side * side)))
size, n, zero, one = c_size_t(ctypes.sizeof(host)), c_size_t(side), c_size_t(0), c_size_t(1)
a, b, c = (create(cl.clCreateBuffer, context, c_uint64(COPY_HOST_POINTER), size, host) for _ in range(3))


def product(step):
    return c_float(1), a, zero, n, b, zero, step, c_float(0), c, zero, step


function, operands, items = {
    "gemm": (
        blas.CLBlastSgemm,
        (COLUMN_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, *product(n)),
        (side // 32) ** 2 * 64,
    ),
    "gemv": (blas.CLBlastSgemv, (COLUMN_MAJOR, NO_TRANSPOSE, n, n, *product(one)), side),
    "dot": (blas.CLBlastSdot, (c_size_t(side * side), c, zero, a, zero, one, b, zero, one), 128 * 2 * 32 + 32),
}[routine]


def run():
    check(function(*operands, byref(queue), None))
    check(cl.clFinish(queue))


run()  # It compiles.
start = time.perf_counter()
for _ in range(repeats):
    run()
seconds = time.perf_counter() - start
check(cl.clEnqueueReadBuffer(queue, c, 1, zero, size, host, 0, None, None))
print(f"items_per_s={items * repeats / seconds:.0f} checksum={zlib.crc32(host):08x}")
