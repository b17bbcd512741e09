# A slice of each suite; docs/performance.md has the whole.
foreach(slice "piglit-gl;24" "piglit-cl;4" "glmark2;4")
  list(GET slice 0 suite)
  list(GET slice 1 count)
  add_test(NAME Corpus.${suite} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/capture_replay.py ${suite}
                                        --count ${count} --gpuscope $<TARGET_FILE:gpuscope>)
  set_tests_properties(Corpus.${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
gpuscope_target(inspection_traces EXECUTABLE SOURCES inspection_traces.cpp USES inspect_draws)
