# find_package(gpuscope) gives the target gpuscope::plugin, which is the header, and gpuscope_add_plugin.

if(NOT TARGET gpuscope::plugin)
  get_filename_component(_gpuscope_include "${CMAKE_CURRENT_LIST_DIR}/../../../include" REALPATH)
  add_library(gpuscope::plugin INTERFACE IMPORTED)
  set_target_properties(gpuscope::plugin PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_gpuscope_include}")
  unset(_gpuscope_include)
endif()

set(GPUSCOPE_PLUGIN_DESTINATION share/gpuscope/plugins CACHE STRING
    "Where plugins are installed: this suits the prefix ~/.local, and lib/gpuscope/plugins suits gpuscope's own")

# gpuscope_add_plugin(NAME SOURCE...) builds and installs NAME.so.
function(gpuscope_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE gpuscope::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  install(TARGETS ${name} DESTINATION ${GPUSCOPE_PLUGIN_DESTINATION})
endfunction()
