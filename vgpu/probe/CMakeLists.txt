pkg_check_modules(probed_apis REQUIRED IMPORTED_TARGET egl OpenCL)

gpuscope_target(gpuscope-probe EXECUTABLE IN_PROGRAM USES PkgConfig::probed_apis fmt::fmt)
