gpuscope_target(gpuscope-launch-notes MODULE IN_PROGRAM USES decode_kernel_log)
