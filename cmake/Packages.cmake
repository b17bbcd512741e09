# The two Debian packages that scripts/package makes with CPack, one of each component of Install.cmake.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU resource and shader debugger")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/maintainer.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/changelog.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Mesa's drivers bring an LLVM, and a test machine may have another driver, so they are only suggested.
set(CPACK_DEBIAN_CLI_PACKAGE_NAME gpuscope-cli)
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "gpuscope, libgl1-mesa-dri, mesa-opencl-icd, pocl-opencl-icd")
set(CPACK_DEBIAN_CLI_DESCRIPTION
    "Captures and replays OpenGL and OpenCL programs, and decodes what a Radeon
driver makes of each call: packets, descriptors and tiled memory.

This package has the command line and the virtual Radeons. It needs neither
Qt nor LLVM, which suits test machines.")

set(CPACK_DEBIAN_FULL_PACKAGE_NAME gpuscope)
set(CPACK_DEBIAN_FULL_PACKAGE_DEPENDS "gpuscope-cli (= ${PROJECT_VERSION}), libegl-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_FULL_PACKAGE_RECOMMENDS "clang-${GPUSCOPE_LLVM_VERSION}, mesa-opencl-icd, pocl-opencl-icd | opencl-icd")
if(GPUSCOPE_GUI)
  string(APPEND CPACK_DEBIAN_FULL_PACKAGE_DEPENDS ", qt6-qpa-plugins, fonts-dejavu-core")
  string(APPEND CPACK_DEBIAN_FULL_PACKAGE_RECOMMENDS ", qt6-wayland")
endif()
set(CPACK_DEBIAN_FULL_DESCRIPTION
    "Links each call of an OpenGL or OpenCL program to its command packets,
descriptors, tiled memory, NIR and machine code, on virtual Radeons.

This package adds the GUI, the disassembler for gfx8 and later, the manual
and the header for plugins to gpuscope-cli.")

include(CPack)
