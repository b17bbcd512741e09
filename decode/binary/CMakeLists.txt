pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
# Debian 13's msgpack-c.pc names a folder that does not exist.
find_library(MSGPACK_LIBRARY NAMES msgpack-c msgpackc REQUIRED)

gpuscope_target(decode_binary STATIC USES decode_analysis PkgConfig::elfutils ${MSGPACK_LIBRARY})
