add_subdirectory(shim)
add_subdirectory(probe)
