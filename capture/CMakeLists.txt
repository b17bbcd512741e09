add_subdirectory(channel)
add_subdirectory(recorder)
