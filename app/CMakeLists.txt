add_subdirectory(cli)
if(GPUSCOPE_GUI)
  add_subdirectory(gui)
endif()
