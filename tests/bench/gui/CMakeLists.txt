if(GPUSCOPE_GUI)
  gpuscope_target(gui_bench EXECUTABLE USES gui)
  set_target_properties(gui_bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
