gpuscope_tests(replay_tests FOLDERS . SOURCES ${PROJECT_SOURCE_DIR}/replay/worker/gl/name_map.cpp
               USES inspect_session nlohmann_json::nlohmann_json NEEDS gpuscope scenario_programs)
