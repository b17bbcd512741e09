gpuscope_target(test_support STATIC USES storage GTest::gmock fmt::fmt)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS GPUSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
