add_subdirectory(chips)
add_subdirectory(isa)
add_subdirectory(analysis)
add_subdirectory(tiling)
