gpuscope_target(decode_kernel_log STATIC IN_PROGRAM USES nlohmann_json::nlohmann_json)
