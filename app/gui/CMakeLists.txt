# Nothing calls a pane by name, so the linker would leave them all out.
gpuscope_target(gui STATIC SOURCES docks.cpp file_options.cpp launch_dialog.cpp menus.cpp opening.cpp progress_strip.cpp
                small_dialogs.cpp start_page.cpp tool_bar.cpp window.cpp USES $<LINK_LIBRARY:WHOLE_ARCHIVE,viewers>)
gpuscope_target(gpuscope-gui EXECUTABLE SOURCES main.cpp USES gui)
