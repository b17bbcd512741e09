add_subdirectory(channel)
add_subdirectory(guest)
add_subdirectory(recorder)
