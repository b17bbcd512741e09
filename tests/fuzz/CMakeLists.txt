gpuscope_target(fuzz_targets OBJECT SOURCES targets.cpp call_target.cpp word_targets.cpp shader_targets.cpp
                USES decode_check inspect_capturing inspect_shaders plugin_loader test_support)
add_dependencies(fuzz_targets shipped_plugins)
gpuscope_target(fuzz_seeds EXECUTABLE SOURCES seeds.cpp USES inspect_resources)
target_compile_options(fuzz_seeds PRIVATE ${GPUSCOPE_TEST_FLAGS})
gpuscope_tests(fuzz_tests SOURCES kept_test.cpp USES fuzz_targets NEEDS fuzz_seeds)

if(GPUSCOPE_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)
endif()
