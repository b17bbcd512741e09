if(GPUSCOPE_GUI)
  gpuscope_target(gui_bench EXECUTABLE USES gui)
endif()
