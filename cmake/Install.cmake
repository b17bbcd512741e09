# What is installed, and where. Programs find their private files relative to themselves, so a prefix can be moved.
# The component `cli` captures and replays, with neither Qt nor LLVM; `full` is the rest.

# Builds all that is installed, and no test.
add_custom_target(installable ALL)

# A program or module belongs to `full` if it links Qt or LLVM, however indirectly.
function(gpuscope_component target result)
  set(${result} cli PARENT_SCOPE)
  set(pending ${target})
  while(pending)
    list(POP_FRONT pending used)
    string(REGEX REPLACE "^\\$<LINK_LIBRARY:[A-Z_]+,(.*)>$" "\\1" used "${used}")
    if(used MATCHES "^Qt6::|^LLVM")
      set(${result} full PARENT_SCOPE)
    elseif(TARGET ${used} AND NOT used IN_LIST seen)
      list(APPEND seen ${used})
      get_property(libraries TARGET ${used} PROPERTY LINK_LIBRARIES)
      list(APPEND pending ${libraries})
    endif()
  endwhile()
endfunction()

# Each goes where it is in the build tree, but for the examples. `doctor` looks for those of `cli`.
function(gpuscope_install_targets)
  get_property(targets GLOBAL PROPERTY GPUSCOPE_LINKED_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(skipped ${target} GPUSCOPE_NOT_INSTALLED)
    if(skipped)
      continue()
    endif()
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    else()
      get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    endif()
    file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${folder})
    gpuscope_component(${target} component)
    if(folder STREQUAL "examples")
      set(folder lib/gpuscope/examples)
    elseif(component STREQUAL "cli")
      string(APPEND essential "\"${folder}/$<TARGET_FILE_NAME:${target}>\",\n")
    endif()
    install(TARGETS ${target} DESTINATION ${folder} COMPONENT ${component})
    add_dependencies(installable ${target})
  endforeach()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/essential_files.inc CONTENT "${essential}")
endfunction()
gpuscope_install_targets()

set(man_page ${PROJECT_BINARY_DIR}/generated/gpuscope.1)
add_custom_command(
  OUTPUT ${man_page}.gz
  COMMAND gpuscope help --as man > ${man_page}
  COMMAND gzip -9nf ${man_page}
  DEPENDS gpuscope
  COMMENT "Generating the man page")
add_custom_target(man_page DEPENDS ${man_page}.gz)
add_dependencies(installable man_page)
install(FILES ${man_page}.gz DESTINATION share/man/man1 COMPONENT cli)
install(FILES packaging/gpuscope.bash DESTINATION share/bash-completion/completions RENAME gpuscope COMPONENT cli)
install(FILES packaging/gpuscope.zsh DESTINATION share/zsh/vendor-completions RENAME _gpuscope COMPONENT cli)

if(GPUSCOPE_GUI)
  install(FILES packaging/gpuscope.desktop DESTINATION share/applications COMPONENT full)
  install(FILES packaging/gpuscope.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT full)
  install(FILES packaging/gpuscope.xml DESTINATION share/mime/packages COMPONENT full)
  file(CREATE_LINK gpuscope.1.gz ${PROJECT_BINARY_DIR}/generated/gpuscope-gui.1.gz SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/generated/gpuscope-gui.1.gz DESTINATION share/man/man1 COMPONENT full)
endif()

# These are compiled into the programs, and their licences ask that the notice goes along.
foreach(library libimgui-dev libcli11-dev nlohmann-json3-dev khronos-api)
  install(FILES /usr/share/doc/${library}/copyright DESTINATION share/doc/gpuscope-cli/notices RENAME ${library}
          COMPONENT cli OPTIONAL)
endforeach()

install(FILES README.md CHANGELOG.md DESTINATION share/doc/gpuscope COMPONENT full)
install(DIRECTORY docs DESTINATION share/doc/gpuscope COMPONENT full)
install(FILES storage/schema.sql DESTINATION share/doc/gpuscope/storage COMPONENT full)
install(FILES api/rules/gpuscope.h.in DESTINATION share/doc/gpuscope/api/rules COMPONENT full)
install(DIRECTORY examples DESTINATION share/doc/gpuscope COMPONENT full REGEX "examples/CMakeLists.txt$" EXCLUDE)

# For the authors of plugins. It works from the build tree too.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/gpuscope)
configure_file(packaging/gpuscope-config.cmake ${package}/gpuscope-config.cmake COPYONLY)
write_basic_package_version_file(${package}/gpuscope-config-version.cmake COMPATIBILITY SameMajorVersion)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/plugins/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
install(DIRECTORY plugins/include/ DESTINATION include COMPONENT full)
install(DIRECTORY ${package} DESTINATION lib/cmake COMPONENT full)
