pkg_check_modules(libdrm_headers REQUIRED libdrm)

gpuscope_target(gpuscope-vgpu MODULE IN_PROGRAM USES ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(gpuscope-vgpu SYSTEM PRIVATE ${libdrm_headers_INCLUDE_DIRS})
# Fortified headers define open() inline, which leaves no room for the shim's own.
target_compile_options(gpuscope-vgpu PRIVATE -U_FORTIFY_SOURCE)
