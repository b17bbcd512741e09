gpuscope_target(inspect_capturing STATIC USES inspect_session inspect_runs)
add_dependencies(inspect_capturing gpuscope-capture gpuscope-capture-drm gpuscope-vgpu gpuscope-replay)
