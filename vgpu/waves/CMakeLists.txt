gpuscope_target(vgpu_waves STATIC USES decode_isa decode_packets vgpu_images Threads::Threads)
# A fused multiply-add would round differently from v_mad_f32. The rest lets loops over lanes be vectorised.
target_compile_options(vgpu_waves PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize)
