find_path(GPUSCOPE_REGISTRY_DIR gl.xml PATH_SUFFIXES share/khronos-api REQUIRED)
find_path(GPUSCOPE_EGL_INCLUDE_DIR EGL/egl.h REQUIRED)
find_path(GPUSCOPE_OPENCL_INCLUDE_DIR CL/cl_layer.h REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/api)
set(tables ${generated}/function_ids.h ${generated}/function_table.cpp ${generated}/enumerant_table.cpp)
file(GLOB generator CONFIGURE_DEPENDS generator/*.py rules/*)
add_custom_command(
  OUTPUT ${tables} ${generated}/entry_points.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generator/generate.py --registry ${GPUSCOPE_REGISTRY_DIR}
          --egl ${GPUSCOPE_EGL_INCLUDE_DIR} --opencl ${GPUSCOPE_OPENCL_INCLUDE_DIR} --output ${generated}
  DEPENDS ${generator} ${GPUSCOPE_REGISTRY_DIR}/gl.xml ${GPUSCOPE_OPENCL_INCLUDE_DIR}/CL/cl.h
  COMMENT "Generating the API tables")

gpuscope_target(api STATIC IN_PROGRAM SOURCES cl_formats.cpp enumerants.cpp function.cpp gl_formats.cpp limits.cpp objects.cpp ${tables})
# These call a driver, so a program that uses them defines findDriverFunction.
gpuscope_target(api_queries STATIC IN_PROGRAM SOURCES gl_features.cpp gl_program.cpp gl_window.cpp USES api)
