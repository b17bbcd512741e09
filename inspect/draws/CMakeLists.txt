gpuscope_target(inspect_draws STATIC USES inspect_capturing inspect_diff inspect_image inspect_session inspect_shaders
                nlohmann_json::nlohmann_json)
