find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Test code is not what is timed, and builds in half the time without the optimiser.
set(GPUSCOPE_TEST_FLAGS -O0)

# gpuscope_tests(NAME [NEEDS target...] arguments of gpuscope_target): one GoogleTest executable.
# NEEDS names the programs and modules that its tests run.
function(gpuscope_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "NEEDS;FOLDERS;SOURCES;USES")
  gpuscope_target(${name} EXECUTABLE FOLDERS ${arg_FOLDERS} SOURCES ${arg_SOURCES}
                  USES ${arg_USES} test_support GTest::gtest_main)
  target_compile_options(${name} PRIVATE ${GPUSCOPE_TEST_FLAGS})
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(support)
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt support/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
