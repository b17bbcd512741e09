find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenCL REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
gpuscope_target(mosaic EXECUTABLE IN_PROGRAM FOLDERS mosaic USES OpenGL::OpenGL OpenGL::EGL)
gpuscope_target(matmul EXECUTABLE IN_PROGRAM SOURCES matmul.cpp USES OpenCL::OpenCL)
gpuscope_target(blur EXECUTABLE IN_PROGRAM SOURCES blur.cpp USES OpenCL::OpenCL)
add_custom_target(examples DEPENDS mosaic matmul blur)

# Built here only to be checked. It is in no folder that plugins load from.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
gpuscope_target(example_plugin MODULE SOURCES plugin/example.c USES plugin_header)
set_target_properties(example_plugin PROPERTIES GPUSCOPE_NOT_INSTALLED ON)
