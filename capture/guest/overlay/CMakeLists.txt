pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

# A module of its own, so that a program without the overlay loads no Dear ImGui.
gpuscope_target(gpuscope-overlay MODULE IN_PROGRAM USES api PkgConfig::imgui ${CMAKE_DL_LIBS})
target_link_options(gpuscope-overlay PRIVATE -static-libstdc++ LINKER:-Bsymbolic,--exclude-libs,ALL,-z,defs)
add_dependencies(gpuscope-capture gpuscope-overlay)
