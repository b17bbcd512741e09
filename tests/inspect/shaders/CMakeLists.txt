if(GPUSCOPE_LLVM)
  gpuscope_tests(shader_tests USES inspect_shaders nlohmann_json::nlohmann_json NEEDS gpuscope gpuscope-capture-drm examples)
  target_compile_definitions(shader_tests PRIVATE GPUSCOPE_LLVM_TOOLS="${GPUSCOPE_LLVM_TOOLS}")
endif()
