gpuscope_tests(app_tests USES nlohmann_json::nlohmann_json NEEDS gpuscope)
