add_library(plugin_header INTERFACE)
target_include_directories(plugin_header INTERFACE include)

gpuscope_target(plugin_loader STATIC FOLDERS loader USES plugin_header fmt::fmt ${CMAKE_DL_LIBS})

# Debian's libsquish.pc names a folder that does not exist.
find_library(SQUISH_LIBRARY squish REQUIRED)
pkg_check_modules(DRM_HEADERS REQUIRED libdrm)
find_package(astcenc REQUIRED)

# The shipped plugins know nothing of gpuscope but the public header.
add_custom_target(shipped_plugins)
function(gpuscope_plugin name)
  gpuscope_target(plugin_${name} MODULE FOLDERS ${name} USES plugin_header ${ARGN})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${GPUSCOPE_PRIVATE_DIR}/plugins)
  add_dependencies(shipped_plugins plugin_${name})
endfunction()

gpuscope_plugin(catalyst fmt::fmt)
gpuscope_plugin(compressed ${SQUISH_LIBRARY} astcenc::astcenc)
gpuscope_plugin(modifiers)
target_include_directories(plugin_modifiers SYSTEM PRIVATE ${DRM_HEADERS_INCLUDE_DIRS})
