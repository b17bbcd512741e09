pkg_check_modules(libdrm_amdgpu REQUIRED IMPORTED_TARGET libdrm_amdgpu libdrm)

gpuscope_target(libdrm_client EXECUTABLE IN_PROGRAM FOLDERS programs USES PkgConfig::libdrm_amdgpu fmt::fmt)
gpuscope_tests(vgpu_tests USES inspect_runs GTest::gmock NEEDS examples gpuscope libdrm_client gpuscope-vgpu gpuscope-capture-drm)
