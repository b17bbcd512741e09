// The panes of a window in their docks, and the ways to arrange them.
#pragma once

#include <QMainWindow>

#include "viewers/panes.h"

namespace gpuscope::app {

using viewers::Quarter;

constexpr size_t kQuarters = size_t(Quarter::Usage) + 1;
constexpr QSize kWindowSize(1600, 900);

struct Preset {
    const char* name;
    std::array<int, kQuarters> widths;  // In a window of kWindowSize, by Quarter. 0 hides its panes.
    std::array<int, 2> heights;
    const char* raised;  // The titles of panes, with ", " between them.
};

inline constexpr Preset kPresets[] = {
    {"Overview", {236, 700, 664, 1168, 432}, {455, 380}},
    {"Textures", {236, 1364, 0, 0, 0}, {1, 1}},
    {"Shaders", {236, 0, 1364, 1200, 400}, {260, 575}},
    {"Packets", {236, 0, 1364, 1600, 0}, {600, 235}, "Packets"},
    {"Draw", {236, 664, 700, 1140, 460}, {455, 380}, "Texture, History, Mesh, Timings"},
    {"Edit", {236, 0, 1364, 1600, 0}, {250, 585}, "State, Edit"},
    {"Debugger", {200, 500, 900, 1230, 370}, {410, 425}, "Debugger, Lanes, Memory, Watch"},
};

class Docks {
public:
    explicit Docks(QMainWindow& window) : window_(window) {}

    // The first of a quarter is on top of its tabs.
    void add(viewers::Pane* pane, Quarter quarter);
    void arrange(const Preset& preset);

    // In the order in which they were added.
    std::vector<viewers::Pane*> panes() const;
    std::vector<QAction*> toggles() const;
    void raise(viewers::Pane* pane);
    // Gives the pane the whole window. Again, or with null, it brings the others back.
    void enlarge(viewers::Pane* pane);
    // By its title in any letter case, or the first word of that. Throws, listing them, when there is none.
    viewers::Pane* named(const QString& name) const;

private:
    struct Entry {
        viewers::Pane* pane;
        QDockWidget* dock;
        Quarter quarter;
    };

    QMainWindow& window_;
    std::vector<Entry> entries_;
    viewers::Pane* enlarged_ = nullptr;
    QByteArray beforeEnlarging_;
};

}  // namespace gpuscope::app
