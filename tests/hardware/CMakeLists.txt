gpuscope_tests(hardware_tests USES inspect_resources nlohmann_json::nlohmann_json GTest::gmock
               NEEDS gpuscope gpuscope-vgpu gpuscope-capture-drm)
