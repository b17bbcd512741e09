gpuscope_tests(plugin_tests USES plugin_loader nlohmann_json::nlohmann_json NEEDS gpuscope)
target_compile_definitions(plugin_tests PRIVATE C_COMPILER="${CMAKE_C_COMPILER}")
