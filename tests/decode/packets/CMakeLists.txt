gpuscope_tests(packet_tests USES inspect_hardware nlohmann_json::nlohmann_json GTest::gmock NEEDS gpuscope)
