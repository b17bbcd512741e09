if(GPUSCOPE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  gpuscope_tests(gui_tests USES gui Qt6::Test NEEDS gpuscope gpuscope-gui examples gl-scenarios cl-scenarios)
  add_test(NAME Gui.DamageSweep
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/bad_files/damage_sweep.py $<TARGET_FILE:gpuscope>
                   --program "$<TARGET_FILE:gl-scenarios> withOpenCl" --gui --only open --cases 8 --commands 1)
endif()
