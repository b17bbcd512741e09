gpuscope_target(decode_isa STATIC USES decode_chips fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

set(GPUSCOPE_LLVM_VERSION 19 CACHE INTERNAL "Of the LLVM that was found, or else of the one to suggest")
if(GPUSCOPE_LLVM)
  add_subdirectory(llvm)
  add_dependencies(decode_isa gpuscope_llvm)
endif()
