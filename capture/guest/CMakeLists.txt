add_subdirectory(drm)

set(entry_points ${PROJECT_BINARY_DIR}/generated/api/entry_points.cpp)
set_source_files_properties(${entry_points} PROPERTIES GENERATED ON)
gpuscope_target(gpuscope-capture MODULE IN_PROGRAM FOLDERS . gl cl SOURCES ${entry_points} ../channel/sender.cpp
                USES api_queries channel guest_drm ${CMAKE_DL_LIBS})
# The dlsym hook needs its tail calls in every build type. The program may bring an older libstdc++ of its own.
target_compile_options(gpuscope-capture PRIVATE -O2)
target_link_options(gpuscope-capture PRIVATE -static-libstdc++ LINKER:-Bsymbolic,--exclude-libs,ALL,-z,defs,-z,nodelete)
# The path of every call is inlined across its files.
set_source_files_properties(intercept.cpp finished_events.cpp gl/hooks.cpp ../channel/sender.cpp PROPERTIES COMPILE_OPTIONS -flto)
target_link_options(gpuscope-capture PRIVATE -flto)
add_subdirectory(overlay)
