# The layout is that of the build tree: programs find their private files relative to themselves.
foreach(program gpuscope gpuscope-gui)
  if(TARGET ${program})
    install(TARGETS ${program} DESTINATION bin)
  endif()
endforeach()
install(DIRECTORY ${GPUSCOPE_PRIVATE_DIR} DESTINATION lib USE_SOURCE_PERMISSIONS)
