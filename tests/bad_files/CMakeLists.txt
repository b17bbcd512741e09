gpuscope_tests(bad_files_tests USES replay_confinement storage nlohmann_json::nlohmann_json
               NEEDS gpuscope examples scenario_programs)

# A slice; docs/safety.md has the whole.
add_test(NAME BadFiles.DamageSweep
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/damage_sweep.py $<TARGET_FILE:gpuscope>
                 --program "gl-scenarios withOpenCl" --cases 16 --commands 3)
set_tests_properties(BadFiles.DamageSweep PROPERTIES
                     ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
