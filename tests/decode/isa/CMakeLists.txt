# They assemble their inputs with llvm-mc.
if(GPUSCOPE_LLVM)
  gpuscope_tests(isa_tests USES shader_checks)
endif()
