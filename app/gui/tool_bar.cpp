// The window's tool bar: back and forward, the choice of run and of hardware draw, and what is selected.
#include <QComboBox>
#include <QMenuBar>
#include <QToolBar>

#include "app/gui/file_options.h"
#include "app/gui/window.h"

namespace gpuscope::app {

using namespace viewers;

namespace {

constexpr int kNameRole = Qt::UserRole, kAddsRole = Qt::UserRole + 1;

}  // namespace

void Window::makeToolBar() {
    QToolBar* bar = addToolBar("Selection");
    bar->setObjectName("main");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    back_ = new QAction("Back", this);
    forward_ = new QAction("Forward", this);
    for (const auto& [action, arrow, places] : {std::tuple(back_, "←", -1), std::tuple(forward_, "→", 1)}) {
        action->setObjectName(action->text());
        action->setToolTip(action->text());
        action->setIconText(arrow);
        action->setShortcut(places < 0 ? QKeySequence::Back : QKeySequence::Forward);
        action->setEnabled(false);
        connect(action, &QAction::triggered, [this, by = places] { step(by); });
    }
    auto* menus = new QMenuBar;
    menus->setNativeMenuBar(false);
    menus->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    makeMenus(menus);
    runs_ = makeChoice({}, "Chip", [this] {
        const std::string name = runs_->currentData(kNameRole).toString().toStdString();
        if (!runs_->currentData(kAddsRole).toBool())
            return go({.event = here().event, .run = name, .options = here().options});
        showChosenRun();
        context_.addRun(name);
    });
    draws_ = makeChoice({}, "Hardware draw", [this] { follow({Link::To::Draw, uint64_t(draws_->currentIndex())}); });
    draws_->setMaximumWidth(380);
    heading_ = new Caption;
    heading_->setObjectName("Heading");
    heading_->setFont(codeFont());
    heading_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    heading_->follow = context_.follow;
    bar->addWidget(menus);
    bar->addActions({back_, forward_});
    bar->addWidget(runs_)->setVisible(opening_.kind != FileKind::Workbench && opening_.kind != FileKind::Surface);
    if (!events_ && opening_.kind != FileKind::Workbench) {
        const auto change = [this](const std::string& options) { go({.run = here().run, .options = options}); };
        bar->addWidget(options_ = new FileOptions(context_, [this] { return fileQuestion(); }, change));
    }
    drawsAction_ = bar->addWidget(draws_);
    drawsAction_->setVisible(false);
    bar->addWidget(heading_);
}

void Window::showHeading() {
    if (const std::optional<uint64_t> submission = report_->selection.submission)
        return heading_->show(
            {{formatted("Submission {}", *submission), Tone::Accent, true}, {"which belongs to no event"}});
    if (!report_->event) return heading_->show({{toQt(opening_.path), Tone::Text}});
    const Link call{Link::To::Call, uint64_t(report_->event->call)};
    heading_->show({{formatted("Event {}", uint64_t(report_->event->id)), Tone::Accent, true},
                    {toQt(report_->call), Tone::Text, false, call}});
}

void Window::showRuns() {
    runs_->clear();
    const auto add = [&](const QString& text, std::string_view name, bool adds) {
        runs_->addItem(text, toQt(name));
        runs_->setItemData(runs_->count() - 1, adds, kAddsRole);
    };
    for (const inspect::ListedRun& run : listedRuns_)
        add(toQt(run.name) + (run.isComplete ? "" : " (incomplete)"), run.name, false);
    if (listedRuns_.empty()) add(events_ ? "no Radeon run" : "the file's own chip", "", false);
    runs_->insertSeparator(runs_->count());
    for (const decode::Chip& chip : decode::virtualChips())
        if (std::ranges::none_of(listedRuns_, [&](const auto& run) { return run.isComplete && run.name == chip.name; }))
            add((events_ ? "Replay on " : "") + toQt(chip.name), chip.name, events_);
    if (events_) add("Replay with another Mesa…", "", true);
    if (!events_ && runs_->findData(toQt(here().run)) < 0) add(toQt(here().run), here().run, false);
    showChosenRun();
}

void Window::showChosenRun() { runs_->setCurrentIndex(std::max(runs_->findData(toQt(here().run)), 0)); }

void Window::listDraws() {
    showChosenRun();
    draws_->clear();
    if (report_->draw) {
        for (const inspect::EventDraw& draw : report_->hardware->draws)
            draws_->addItem(formatted("{} of {}: {}{}", draws_->count() + 1, report_->hardware->draws.size(),
                                      draw.byApplication || !report_->event ? "" : "the driver's ",
                                      draw.hardware.summary()));
        draws_->setCurrentIndex(int(*report_->draw));
    }
    const bool isDrivers = report_->event && report_->draw && !report_->hardware->draws[*report_->draw].byApplication;
    drawsAction_->setVisible(draws_->count() > 1 || isDrivers);
}

}  // namespace gpuscope::app
