// The panes that a window has. Each is a class of its own file, which says there where it is docked.
#pragma once

#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

// The first three are the upper row of a window.
enum class Quarter : uint8_t { Events, Picture, Hardware, Code, Usage };

struct Docking {
    FileKind file;
    Quarter quarter;
    int tab;  // The lowest of a quarter comes first, and is on top.
};

void enlistPane(Pane* (*make)(Context&), std::initializer_list<Docking> dockings);

// One of these at namespace scope gives the pane to the windows of those kinds of file.
template <class View>
struct Docked {
    Docked(std::initializer_list<Docking> dockings) {
        enlistPane([](Context& context) -> Pane* { return new View(context); }, dockings);
    }
};

// Those for the context's kind of file, by quarter and then by tab.
std::vector<std::pair<Pane*, Quarter>> makePanes(Context& context);

}  // namespace gpuscope::viewers
