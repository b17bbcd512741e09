gpuscope_tests(app_tests USES nlohmann_json::nlohmann_json NEEDS installable)
set_source_files_properties(install_test.cpp PROPERTIES COMPILE_DEFINITIONS GPUSCOPE_CMAKE="${CMAKE_COMMAND}")
