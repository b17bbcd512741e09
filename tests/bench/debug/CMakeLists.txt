gpuscope_target(debug_bench EXECUTABLE USES inspect_debug)
add_dependencies(debug_bench debug-scenarios)
