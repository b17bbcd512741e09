gpuscope_target(decode_tiling STATIC USES decode_chips fmt::fmt Threads::Threads)

# Each of these is entered only after a check of the processor.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(shuffle_avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2")
  set_source_files_properties(shuffle_avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mavx512vbmi")
endif()
