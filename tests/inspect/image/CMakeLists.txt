gpuscope_tests(image_tests USES inspect_image nlohmann_json::nlohmann_json NEEDS gpuscope)
