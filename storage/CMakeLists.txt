find_package(SQLite3 3.37 REQUIRED GLOBAL)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

file(READ schema.sql schema)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema.sql)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/storage/schema.inc CONTENT "R\"sql(@schema@)sql\"\n" @ONLY)

gpuscope_target(storage STATIC USES SQLite::SQLite3 PkgConfig::zstd PkgConfig::xxhash fmt::fmt)
