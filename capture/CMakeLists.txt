add_subdirectory(channel)
add_subdirectory(recorder)
add_subdirectory(guest)
