add_subdirectory(chips)
