gpuscope_target(gpuscope-device EXECUTABLE USES vgpu_commands vgpu_hold vgpu_waves decode_packets)
set_target_properties(gpuscope-device PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPUSCOPE_PRIVATE_DIR} INSTALL_RPATH $ORIGIN)
