gpuscope_tests(capture_tests USES nlohmann_json::nlohmann_json NEEDS gpuscope scenario_programs)
