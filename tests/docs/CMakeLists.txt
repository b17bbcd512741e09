if(GPUSCOPE_GUI AND GPUSCOPE_LLVM)
  add_test(NAME Manual.ShowsWhatTheCommandsDo
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run_manual.py ${PROJECT_BINARY_DIR})
endif()
