find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(OpenCL REQUIRED)

gpuscope_tests(texel_tests USES decode_texel plugin_loader OpenGL::OpenGL OpenGL::EGL OpenCL::OpenCL NEEDS shipped_plugins)
gpuscope_loads_drivers(texel_tests)
