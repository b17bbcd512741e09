gpuscope_target(vgpu_hold STATIC FOLDERS hold USES vgpu_waves)
gpuscope_target(gpuscope-debug EXECUTABLE USES vgpu_hold decode_debug)
set_target_properties(gpuscope-debug PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPUSCOPE_PRIVATE_DIR} INSTALL_RPATH $ORIGIN)
