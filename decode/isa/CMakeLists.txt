gpuscope_target(decode_isa STATIC USES decode_chips fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

if(GPUSCOPE_LLVM)
  add_subdirectory(llvm)
  add_dependencies(decode_isa gpuscope_llvm)
endif()
