gpuscope_target(mesh_bench EXECUTABLE USES inspect_draws)
