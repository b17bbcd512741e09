gpuscope_target(viewers STATIC FOLDERS . parts buffers debug draws events hardware shaders texture tools USES inspect_capturing inspect_check inspect_debug inspect_diff inspect_draws inspect_explore Qt6::Widgets)
# Widgets gain nothing from -O2 but a longer build. The canvas works on every pixel.
target_compile_options(viewers PUBLIC $<$<CONFIG:Release>:-O1>)
set_source_files_properties(parts/canvas.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(viewers PUBLIC QT_NO_KEYWORDS)
