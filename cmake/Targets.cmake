# How targets are declared.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Workers and modules go here. The build tree has the layout of an installation.
set(GPUSCOPE_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/gpuscope)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${GPUSCOPE_PRIVATE_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${GPUSCOPE_PRIVATE_DIR})
# Modules are opened by bare name. RPATH, unlike RUNPATH, also holds when a sanitizer's dlopen is the caller.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
add_link_options(LINKER:--disable-new-dtags LINKER:--as-needed)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Warnings are errors with the compiler that CI has. Another's new warnings must not stop a user's build.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options(-Werror)
endif()
# GCC 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

# Code that is loaded into other people's programs cannot be sanitized: their start-up has no sanitizer runtime.
if(GPUSCOPE_SANITIZE)
  set(sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:GPUSCOPE_IN_PROGRAM>>>")
  add_compile_options("$<${sanitized}:-fsanitize=${GPUSCOPE_SANITIZE};-fno-sanitize-recover=all>"
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options("$<${sanitized}:-fsanitize=${GPUSCOPE_SANITIZE}>")
endif()

# For a program that loads GPU drivers. They leak, and their threads meet in ways that ThreadSanitizer cannot see.
function(gpuscope_loads_drivers target)
  if(GPUSCOPE_SANITIZE)
    set(source ${PROJECT_BINARY_DIR}/generated/sanitizer_options.c)
    file(CONFIGURE OUTPUT ${source}
         CONTENT [[
__attribute__((visibility("default"))) const char* __asan_default_options(void) { return "detect_leaks=0"; }
__attribute__((visibility("default"))) const char* __tsan_default_options(void) { return "report_bugs=0"; }
]])
    target_sources(${target} PRIVATE ${source})
  endif()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Layering.cmake)

# gpuscope_target(NAME STATIC|OBJECT|SHARED|MODULE|EXECUTABLE [IN_PROGRAM] [FOLDERS dir...] [SOURCES file...] [USES lib...])
#
# The target is made of SOURCES and of every .cpp file in FOLDERS; with neither, of those in the current folder.
# IN_PROGRAM marks code that runs inside a traced program.
# Programs and modules outside tests/ are installed; Install.cmake says where, and in which package.
function(gpuscope_target name kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg IN_PROGRAM "" "FOLDERS;SOURCES;USES")
  if(NOT arg_FOLDERS AND NOT arg_SOURCES)
    set(arg_FOLDERS .)
  endif()
  foreach(folder IN LISTS arg_FOLDERS)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(APPEND arg_SOURCES ${found})
  endforeach()
  if(kind STREQUAL "EXECUTABLE")
    add_executable(${name} ${arg_SOURCES})
    if(NOT arg_IN_PROGRAM)
      file(RELATIVE_PATH modules ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${GPUSCOPE_PRIVATE_DIR})
      set_target_properties(${name} PROPERTIES INSTALL_RPATH "$ORIGIN/${modules}")
    endif()
  else()
    add_library(${name} ${kind} ${arg_SOURCES})
  endif()
  if(NOT kind MATCHES "STATIC|OBJECT")
    set_property(GLOBAL APPEND PROPERTY GPUSCOPE_LINKED_TARGETS ${name})
  endif()
  target_link_libraries(${name} PUBLIC ${arg_USES})
  set_target_properties(${name} PROPERTIES GPUSCOPE_IN_PROGRAM ${arg_IN_PROGRAM})
  gpuscope_check_layering(${name} ${arg_USES})
endfunction()
