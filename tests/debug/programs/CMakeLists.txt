find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenCL REQUIRED)

gpuscope_target(debug-scenarios EXECUTABLE IN_PROGRAM FOLDERS . SOURCES ${PROJECT_SOURCE_DIR}/tests/capture/programs/scenario.cpp
                USES OpenGL::OpenGL OpenGL::EGL OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_options(debug-scenarios PRIVATE ${GPUSCOPE_TEST_FLAGS})
