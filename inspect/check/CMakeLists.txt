gpuscope_target(inspect_check STATIC USES decode_check decode_dumps decode_kernel_log inspect_hardware inspect_runs
                inspect_shaders)
add_dependencies(inspect_check gpuscope-launch-notes)
