gpuscope_target(vgpu_hold STATIC FOLDERS hold USES vgpu_waves)
gpuscope_target(gpuscope-debug EXECUTABLE USES vgpu_hold decode_debug)
