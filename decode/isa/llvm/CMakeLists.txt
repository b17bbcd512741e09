# LLVM's package accepts only its own major version, so the range is searched here, newest first.
# Before 17, gfx11 is incomplete.
foreach(version 20 19 18 17)
  find_package(LLVM ${version}.1 CONFIG QUIET HINTS /usr/lib/llvm-${version})
  if(NOT LLVM_FOUND)
    find_package(LLVM ${version}.0 CONFIG QUIET HINTS /usr/lib/llvm-${version})
  endif()
  if(LLVM_FOUND)
    break()
  endif()
endforeach()
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "LLVM 17 to 20 was not found: install llvm-19-dev, or configure with -DGPUSCOPE_LLVM=OFF")
endif()
set(GPUSCOPE_LLVM_VERSION ${LLVM_VERSION_MAJOR} CACHE INTERNAL "")
set(GPUSCOPE_LLVM_TOOLS ${LLVM_TOOLS_BINARY_DIR} CACHE INTERNAL "Where that LLVM's programs are")

gpuscope_target(gpuscope_llvm MODULE USES LLVM)
target_include_directories(gpuscope_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
