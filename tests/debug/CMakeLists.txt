gpuscope_tests(debug_tests USES inspect_debug GTest::gmock nlohmann_json::nlohmann_json NEEDS gpuscope debug-scenarios)
