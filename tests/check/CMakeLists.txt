gpuscope_tests(check_tests USES inspect_check nlohmann_json::nlohmann_json GTest::gmock
               NEEDS gpuscope gpuscope-probe gpuscope-vgpu gpuscope-capture-drm libdrm_client)
