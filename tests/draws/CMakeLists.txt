gpuscope_tests(draws_tests FOLDERS . USES inspect_draws nlohmann_json::nlohmann_json NEEDS gpuscope scenario_programs gpuscope-replay)
