find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenCL REQUIRED)

# apitrace interposes libGL, not libOpenGL.
gpuscope_target(capture_workloads EXECUTABLE IN_PROGRAM
                SOURCES workloads.cpp ${PROJECT_SOURCE_DIR}/tests/capture/programs/scenario.cpp USES GL OpenGL::EGL OpenCL::OpenCL)
gpuscope_target(stepping_bench EXECUTABLE SOURCES stepping_bench.cpp USES inspect_session)
