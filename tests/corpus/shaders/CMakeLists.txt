if(NOT GPUSCOPE_LLVM)
  return()
endif()

gpuscope_target(shader_checks STATIC SOURCES listing_check.cpp tools.cpp
                USES inspect_shaders test_support)
set_source_files_properties(tools.cpp PROPERTIES COMPILE_DEFINITIONS GPUSCOPE_LLVM_MC="${GPUSCOPE_LLVM_TOOLS}/llvm-mc")

gpuscope_target(shader_corpus EXECUTABLE SOURCES shader_corpus.cpp USES shader_checks)
