pkg_check_modules(libdrm_headers REQUIRED libdrm)

gpuscope_target(guest_drm OBJECT IN_PROGRAM USES channel ${CMAKE_DL_LIBS})
target_include_directories(guest_drm SYSTEM PRIVATE ${libdrm_headers_INCLUDE_DIRS})

# The hook alone, for a replay worker or a program whose calls are not wanted.
gpuscope_target(gpuscope-capture-drm MODULE IN_PROGRAM SOURCES $<TARGET_OBJECTS:guest_drm> USES channel ${CMAKE_DL_LIBS})
