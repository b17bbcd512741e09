find_package(CLI11 2.1 REQUIRED)

gpuscope_target(gpuscope EXECUTABLE FOLDERS . commands debug decode help output show tile
                USES inspect inspect_capturing inspect_check inspect_debug inspect_diff inspect_doctor
                     inspect_draws inspect_explore inspect_shaders inspect_texture CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command.cpp help/reference.cpp PROPERTIES COMPILE_DEFINITIONS GPUSCOPE_VERSION="${PROJECT_VERSION}")
add_dependencies(gpuscope gpuscope-capture-drm gpuscope-vgpu)
