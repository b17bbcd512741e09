#include "app/gui/docks.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QTimer>
#include <QToolButton>

namespace gpuscope::app {

using namespace viewers;

void Docks::add(Pane* pane, Quarter quarter) {
    auto* dock = new QDockWidget(pane->objectName(), &window_);
    dock->setObjectName(pane->objectName() + " dock");
    dock->setWidget(pane);
    auto* title = new Caption({{pane->objectName(), Tone::Text}});
    title->setFixedWidth(title->sizeHint().width());
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(0, 3, 0, 2);
    layout->setSpacing(0);
    layout->addWidget(title);
    layout->addWidget(pane->origin(), 1);
    for (QToolButton* button :
         {makeButton("□", "Enlarge " + pane->objectName() + ", or put it back (F11)", [this, pane] { enlarge(pane); }),
          makeButton("×", "Close " + pane->objectName() + "; the View menu opens it again",
                     [this, dock] { enlarge(nullptr), dock->close(); })}) {
        button->setProperty("isQuiet", true);
        button->setFixedSize(18, 18);
        button->setFocusPolicy(Qt::NoFocus);
        layout->addWidget(button);
        if (quarter == Quarter::Events) button->hide();  // Its line has no room.
    }
    dock->setTitleBarWidget(bar);
    // A tab says the name already. Tabs settle only after the signal.
    const auto updateTitle = [window = &window_, dock, title] {
        QTimer::singleShot(0, title, [=] {
            const QList<QDockWidget*> others = window->tabifiedDockWidgets(dock);
            title->setVisible(dock->isFloating() || std::ranges::all_of(others, &QWidget::isHidden));
        });
    };
    QObject::connect(dock, &QDockWidget::visibilityChanged, title, updateTitle);
    QObject::connect(dock, &QDockWidget::dockLocationChanged, title, updateTitle);
    // Qt keeps the docks behind a tab visible, and only moves them out of sight.
    QObject::connect(dock, &QDockWidget::visibilityChanged, pane, [pane](bool isSeen) { pane->setSeen(isSeen); });
    entries_.push_back({pane, dock, quarter});
}

void Docks::arrange(const Preset& preset) {
    enlarged_ = nullptr;
    window_.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
    window_.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    std::array<QDockWidget*, kQuarters> firsts{};
    for (const Entry& entry : entries_) {
        window_.removeDockWidget(entry.dock);
        entry.dock->setFloating(false);
        if (!firsts[size_t(entry.quarter)]) firsts[size_t(entry.quarter)] = entry.dock;
    }
    QList<QDockWidget*> cells;
    QList<int> heights, widths;
    const auto rowOf = [](size_t quarter) { return size_t(quarter >= size_t(Quarter::Code)); };
    for (size_t quarter = 0; quarter < firsts.size(); ++quarter) {
        if (!firsts[quarter]) continue;
        window_.addDockWidget(rowOf(quarter) ? Qt::BottomDockWidgetArea : Qt::TopDockWidgetArea, firsts[quarter],
                              Qt::Horizontal);
        if (!preset.widths[quarter]) continue;
        cells += firsts[quarter];
        const bool isFixed = quarter == size_t(Quarter::Events);
        widths += isFixed ? preset.widths[quarter] : preset.widths[quarter] * window_.width() / kWindowSize.width();
        heights += preset.heights[rowOf(quarter)] * window_.height() / kWindowSize.height();
    }
    for (const Entry& entry : entries_) {
        QDockWidget* first = firsts[size_t(entry.quarter)];
        if (entry.dock != first) window_.tabifyDockWidget(first, entry.dock);
        entry.dock->setVisible(preset.widths[size_t(entry.quarter)] != 0);
    }
    for (QDockWidget* first : cells) first->raise();
    for (const Entry& entry : entries_)
        if (QString(preset.raised).split(", ").contains(entry.pane->objectName())) entry.dock->raise();
    window_.resizeDocks(cells, widths, Qt::Horizontal);
    window_.resizeDocks(cells, heights, Qt::Vertical);
}

std::vector<Pane*> Docks::panes() const {
    std::vector<Pane*> all;
    for (const Entry& entry : entries_) all.push_back(entry.pane);
    return all;
}

std::vector<QAction*> Docks::toggles() const {
    std::vector<QAction*> all;
    for (const Entry& entry : entries_) all.push_back(entry.dock->toggleViewAction());
    return all;
}

void Docks::enlarge(Pane* pane) {
    if (std::exchange(enlarged_, nullptr)) return void(window_.restoreState(beforeEnlarging_));
    if (!pane) return;
    enlarged_ = pane;
    beforeEnlarging_ = window_.saveState();
    for (const Entry& entry : entries_)
        if (entry.pane != pane && !entry.dock->isFloating()) entry.dock->hide();
}

void Docks::raise(Pane* pane) {
    if (pane != enlarged_) enlarge(nullptr);
    QDockWidget* dock = std::ranges::find(entries_, pane, &Entry::pane)->dock;
    dock->show();
    dock->raise();
}

Pane* Docks::named(const QString& name) const {
    QStringList names;
    for (const Entry& entry : entries_) {
        const QString title = entry.pane->objectName().toLower();
        names += title.endsWith("usage") ? "usage" : title.section(' ', 0, 0);
        if (name.toLower() == title || name.toLower() == names.back() ||
            (name.toLower() == "plugins" && title == "decode"))
            return entry.pane;
    }
    throw std::runtime_error(
        fmt::format("there is no pane '{}'; there are {}", name.toStdString(), names.join(", ").toStdString()));
}

}  // namespace gpuscope::app
