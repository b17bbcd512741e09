find_package(ZLIB REQUIRED)

gpuscope_tests(tiling_tests USES decode_tiling nlohmann_json::nlohmann_json ZLIB::ZLIB)
# These visit hundreds of millions of elements.
set_source_files_properties(infer_test.cpp layout_test.cpp reference_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
