pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)

gpuscope_target(decode_binary STATIC USES decode_analysis PkgConfig::elfutils PkgConfig::msgpack)
