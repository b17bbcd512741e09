# Small programs with the habits that have broken other capture tools. Each runs the scenario that it is given.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
find_package(X11 REQUIRED)
find_package(OpenCL REQUIRED)

gpuscope_target(gl-scenarios EXECUTABLE IN_PROGRAM SOURCES gl_draws.cpp gl_memory.cpp gl_objects.cpp gl_processes.cpp gl_scenes.cpp
                glx_accumulation.cpp scenario.cpp USES OpenGL::OpenGL OpenGL::EGL OpenGL::GLX X11::X11 OpenCL::OpenCL Threads::Threads)
gpuscope_target(cl-scenarios EXECUTABLE IN_PROGRAM SOURCES cl_scenarios.cpp scenario.cpp USES OpenCL::OpenCL Threads::Threads)
gpuscope_target(plugin-host EXECUTABLE IN_PROGRAM SOURCES plugin_host.cpp USES ${CMAKE_DL_LIBS})
gpuscope_target(gl-plugin MODULE IN_PROGRAM SOURCES gl_plugin.cpp USES OpenGL::OpenGL OpenGL::EGL)
set_target_properties(gl-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_custom_target(scenario_programs DEPENDS gl-scenarios cl-scenarios plugin-host gl-plugin)
foreach(program gl-scenarios cl-scenarios plugin-host gl-plugin)
  target_compile_options(${program} PRIVATE ${GPUSCOPE_TEST_FLAGS})
endforeach()
