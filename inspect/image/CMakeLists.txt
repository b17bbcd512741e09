find_package(PNG REQUIRED)
find_package(tinyexr REQUIRED)

gpuscope_target(inspect_image STATIC USES inspect decode_descriptors decode_dumps decode_texel decode_tiling plugin_loader PNG::PNG tinyexr::tinyexr)
add_dependencies(inspect_image shipped_plugins)
