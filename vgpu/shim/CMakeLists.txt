pkg_check_modules(libdrm_headers REQUIRED libdrm)

gpuscope_target(gpuscope-vgpu MODULE IN_PROGRAM USES vgpu_commands ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(gpuscope-vgpu SYSTEM PRIVATE ${libdrm_headers_INCLUDE_DIRS})
add_dependencies(gpuscope-vgpu gpuscope-device)
# Fortified headers define open() inline, which leaves no room for the shim's own.
target_compile_options(gpuscope-vgpu PRIVATE -U_FORTIFY_SOURCE)
