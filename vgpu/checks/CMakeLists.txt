gpuscope_target(vgpu_checks STATIC USES vgpu_waves decode_analysis decode_kernel_log)
target_compile_options(vgpu_checks PRIVATE -ftree-vectorize)
