pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

gpuscope_target(inspect_session STATIC USES inspect recorder replay_confinement replay_reader replay_protocol decode_chips PkgConfig::re2)
