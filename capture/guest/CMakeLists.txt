add_subdirectory(drm)
