if(GPUSCOPE_LLVM)
  gpuscope_tests(instruction_tests USES vgpu_waves shader_checks GTest::gmock NEEDS gpuscope_llvm)
endif()
