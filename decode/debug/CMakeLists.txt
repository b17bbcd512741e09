gpuscope_target(decode_debug STATIC USES fmt::fmt nlohmann_json::nlohmann_json)
