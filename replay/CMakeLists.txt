gpuscope_target(replay_reader STATIC FOLDERS reader USES api storage)
gpuscope_target(replay_protocol STATIC FOLDERS protocol USES nlohmann_json::nlohmann_json)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
gpuscope_target(replay_confinement STATIC FOLDERS confinement USES PkgConfig::seccomp fmt::fmt ${CMAKE_DL_LIBS})

# It opens the APIs' libraries as it needs them, so a machine with only one of them can still replay.
gpuscope_target(gpuscope-replay EXECUTABLE FOLDERS worker worker/gl worker/cl worker/draws
                USES api_queries replay_confinement replay_reader replay_protocol ${CMAKE_DL_LIBS})
gpuscope_loads_drivers(gpuscope-replay)
