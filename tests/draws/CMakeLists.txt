gpuscope_tests(draws_tests FOLDERS . USES nlohmann_json::nlohmann_json NEEDS gpuscope scenario_programs)
