find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenCL REQUIRED)

gpuscope_target(inspect_shaders STATIC USES inspect_hardware inspect_runs decode_analysis decode_binary decode_nir
                decode_dumps inspect_session replay_confinement)
if(GPUSCOPE_LLVM)
  set(clang ${GPUSCOPE_LLVM_TOOLS}/clang)
else()
  set(clang clang)
endif()
set_source_files_properties(compilers.cpp PROPERTIES COMPILE_DEFINITIONS GPUSCOPE_CLANG="${clang}")

gpuscope_target(gpuscope-compile-gl EXECUTABLE SOURCES workers/compile_gl.cpp
                USES inspect replay_confinement OpenGL::OpenGL OpenGL::EGL)
gpuscope_target(gpuscope-compile-cl EXECUTABLE SOURCES workers/compile_cl.cpp
                USES inspect replay_confinement OpenCL::OpenCL)
add_dependencies(inspect_shaders gpuscope-compile-gl gpuscope-compile-cl gpuscope-vgpu)
gpuscope_loads_drivers(gpuscope-compile-gl)
gpuscope_loads_drivers(gpuscope-compile-cl)
