#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using Makers = std::multimap<std::pair<Quarter, int>, Pane* (*)(Context&)>;

// Made on first use, as the panes enlist before main() in no known order.
Makers& makersFor(FileKind file) {
    static std::map<FileKind, Makers> all;
    return all[file];
}

}  // namespace

void enlistPane(Pane* (*make)(Context&), std::initializer_list<Docking> dockings) {
    for (const auto& [file, quarter, tab] : dockings) makersFor(file).emplace(std::pair(quarter, tab), make);
}

std::vector<std::pair<Pane*, Quarter>> makePanes(Context& context) {
    std::vector<std::pair<Pane*, Quarter>> panes;
    for (const auto& [place, make] : makersFor(context.kind)) panes.emplace_back(make(context), place.first);
    return panes;
}

}  // namespace gpuscope::viewers
