gpuscope_tests(hardware_tests USES inspect_resources nlohmann_json::nlohmann_json GTest::gmock
               NEEDS examples gpuscope gpuscope-vgpu gpuscope-capture-drm)
