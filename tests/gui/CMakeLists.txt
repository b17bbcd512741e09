if(GPUSCOPE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  gpuscope_tests(gui_tests USES gui Qt6::Test NEEDS gpuscope gpuscope-gui examples gl-scenarios cl-scenarios)
endif()
