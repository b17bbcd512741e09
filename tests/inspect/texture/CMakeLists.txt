find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

gpuscope_target(textures_program EXECUTABLE IN_PROGRAM FOLDERS program USES OpenGL::OpenGL OpenGL::EGL)
gpuscope_tests(texture_tests USES inspect_texture nlohmann_json::nlohmann_json NEEDS gpuscope textures_program)
