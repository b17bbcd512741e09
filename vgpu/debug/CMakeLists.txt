gpuscope_target(vgpu_hold STATIC FOLDERS hold USES vgpu_waves)
