gpuscope_target(inspect_doctor STATIC USES inspect_image inspect_runs inspect_shaders)
add_dependencies(inspect_doctor gpuscope-probe)
target_compile_definitions(inspect_doctor PRIVATE GPUSCOPE_LLVM_VERSION="${GPUSCOPE_LLVM_VERSION}")
