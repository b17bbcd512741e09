gpuscope_target(inspect STATIC USES decode_chips fmt::fmt)
add_subdirectory(runs)
add_subdirectory(hardware)
add_subdirectory(image)
