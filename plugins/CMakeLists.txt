add_library(plugin_header INTERFACE)
target_include_directories(plugin_header INTERFACE include)
install(DIRECTORY include/ DESTINATION include)

gpuscope_target(plugin_loader STATIC FOLDERS loader USES plugin_header fmt::fmt ${CMAKE_DL_LIBS})
