gpuscope_target(gui STATIC SOURCES docks.cpp launch_dialog.cpp menus.cpp opening.cpp start_page.cpp window.cpp
                USES viewers inspect_capturing)
gpuscope_target(gpuscope-gui EXECUTABLE SOURCES main.cpp USES gui)
