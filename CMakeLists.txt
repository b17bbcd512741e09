cmake_minimum_required(VERSION 3.25)
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_SOURCE_DIR}/cmake/DefaultFlags.cmake)
project(gpuscope VERSION 0.1.0 LANGUAGES C CXX)

option(GPUSCOPE_GUI "Build the Qt GUI" ON)
option(GPUSCOPE_LLVM "Build the LLVM MC disassembler" ON)
option(GPUSCOPE_TESTS "Build the tests" ON)
set(GPUSCOPE_SANITIZE "" CACHE STRING "Value for -fsanitize=, or empty")

include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(api)
add_subdirectory(storage)
add_subdirectory(capture)
add_subdirectory(plugins)
add_subdirectory(decode)
add_subdirectory(vgpu)
add_subdirectory(replay)
add_subdirectory(inspect)
add_subdirectory(app)
add_subdirectory(examples)

include(cmake/Install.cmake)

if(GPUSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
