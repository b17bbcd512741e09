// The window's menus and its tool bar, with the choice of run and of hardware draw.
#include <QComboBox>
#include <QInputDialog>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>

#include "app/gui/window.h"
#include "inspect/explore/event_report.h"
#include "viewers/events/event_pane.h"

namespace gpuscope::app {

using namespace viewers;
using inspect::EventId;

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
        runs_->currentData(kAddsRole).toBool() ? addRun(name) : go({here().event, name});
    });
    draws_ = makeChoice({}, "Hardware draw", [this] { follow({Link::To::Draw, uint64_t(draws_->currentIndex())}); });
    draws_->setMaximumWidth(380);
    heading_ = new Caption;
    heading_->setObjectName("Heading");
    heading_->setFont(codeFont());
    heading_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    heading_->onClick = [this] {
        if (report_ && report_->event) follow({Link::To::Call, uint64_t(report_->event->call)});
    };
    bar->addWidget(menus);
    bar->addActions({back_, forward_});
    bar->addWidget(runs_);
    drawsAction_ = bar->addWidget(draws_);
    drawsAction_->setVisible(false);
    bar->addWidget(heading_);
}

void Window::makeMenus(QMenuBar* bar) {
    QMenu* file = bar->addMenu("&File");
    file->addAction("&Capture a program…", QKeySequence::New, [this] { launchProgram(this); });
    file->addAction("&Open…", QKeySequence::Open, [this] { chooseFile(this); });
    QMenu* recent = file->addMenu("Open &recent");
    connect(recent, &QMenu::aboutToShow, [this, recent] {
        recent->clear();
        for (const QString& path : recentFiles())
            recent->addAction(plainCaption(path), [this, path] { openFile(this, path); });
    });
    file->addSeparator();
    file->addAction("Close the &window", QKeySequence("Ctrl+W"), [this] { close(); });
    makeGoMenu(bar->addMenu("&Go"));
    makeViewMenu(bar->addMenu("&View"));
}

void Window::makeGoMenu(QMenu* menu) {
    menu->addActions({back_, forward_});
    menu->addAction("&Load again", QKeySequence("F5"), context_.retry);
    if (!events_) return;
    menu->addSeparator();
    const auto add = [&](const char* text, const char* keys, std::function<void(EventId)> act) {
        menu->addAction(text, QKeySequence(keys),
                        [this, act = std::move(act)] { history_.empty() ? void() : act(here().event); });
    };
    const auto next = [this](int direction, bool onlyShaderWork) {
        return [this, direction, onlyShaderWork](EventId from) {
            auto id = uint64_t(from) + uint64_t(direction);
            while (onlyShaderWork && id < outline_->events.size() && !outline_->events[id].runsShaders())
                id += uint64_t(direction);
            follow({Link::To::Event, id});
        };
    };
    add("&Next event", "Alt+Down", next(1, false));
    add("&Previous event", "Alt+Up", next(-1, false));
    add("Next &draw or dispatch", "F3", next(1, true));
    add("Previous d&raw or dispatch", "Shift+F3", next(-1, true));
    add("&Event…", "Ctrl+G", [this](EventId from) {
        bool isChosen = false;
        const int id = QInputDialog::getInt(this, "Go to an event", "Event", int(from), 0,
                                            int(outline_->events.size() - 1), 1, &isChosen);
        if (isChosen) follow({Link::To::Event, uint64_t(id)});
    });
    add("&Filter events", "Ctrl+E", [this](EventId) {
        docks_.raise(events_);
        events_->focusFilter();
    });
    menu->addSeparator();
    add("Toggle the &bookmark", "Ctrl+B", [this](EventId event) {
        events_->setNote(event, events_->notes().contains(event) ? std::nullopt : std::optional(std::string()));
    });
    add("Write a n&ote…", "Ctrl+Shift+B", [this](EventId event) {
        bool isChosen = false;
        const QString old = events_->notes().contains(event) ? toQt(events_->notes().at(event)) : "";
        const QString note =
            QInputDialog::getText(this, "Note", "It is saved in the capture.", QLineEdit::Normal, old, &isChosen);
        if (isChosen) events_->setNote(event, note.toStdString());
    });
    add("Next boo&kmark", "F2", [this](EventId from) {
        const inspect::EventNotes& notes = events_->notes();
        const auto after = notes.upper_bound(from);
        if (!notes.empty()) follow({Link::To::Event, uint64_t((after == notes.end() ? notes.begin() : after)->first)});
    });
}

void Window::makeViewMenu(QMenu* menu) {
    for (const Preset& preset : kPresets)
        if (events_ || &preset == kPresets)
            menu->addAction(preset.name, QKeySequence(formatted("Ctrl+{}", &preset - kPresets + 1)),
                            [this, &preset] { docks_.arrange(preset); });
    if (events_) {
        QMenu* saved = menu->addMenu("Saved &layouts");
        connect(saved, &QMenu::aboutToShow, [this, saved] {
            saved->clear();
            const QVariantMap layouts = QSettings().value("layouts").toMap();
            for (const QString& name : layouts.keys())
                saved->addAction(plainCaption(name),
                                 [this, state = layouts[name].toByteArray()] { restoreState(state); });
            saved->addAction("&Save this one…", [this, layouts] {
                QVariantMap more = layouts;
                const QString name = QInputDialog::getText(this, "Save the layout", "Name");
                more[name] = saveState();
                if (!name.isEmpty()) QSettings().setValue("layouts", more);
            });
        });
    }
    QMenu* panes = menu->addMenu("&Panes");
    for (QAction* toggle : docks_.toggles()) panes->addAction(toggle);
    menu->addSeparator();
    for (const auto& [text, name, theme] :
         {std::tuple("&Dark theme", "dark", Theme::Dark), std::tuple("L&ight theme", "light", Theme::Light)}) {
        menu->addAction(text, [saved = QString(name), chosen = theme] {
            applyTheme(chosen);
            QSettings().setValue("theme", saved);
        });
    }
}

void Window::listRuns(const std::vector<std::string>& names) {
    runs_->clear();
    const auto add = [&](const QString& text, std::string_view name, bool adds) {
        runs_->addItem(text, toQt(name));
        runs_->setItemData(runs_->count() - 1, adds, kAddsRole);
    };
    for (const std::string& name : names) add(toQt(name), name, false);
    if (names.empty()) add(events_ ? "no Radeon run" : "the file's own chip", "", false);
    runs_->insertSeparator(runs_->count());
    for (const decode::Chip& chip : decode::virtualChips())
        if (!std::ranges::count(names, chip.name))
            add((events_ ? "Replay on " : "") + toQt(chip.name), chip.name, events_);
    if (!events_ && runs_->findData(toQt(here().run)) < 0) add(toQt(here().run), here().run, false);
    runs_->setCurrentIndex(std::max(runs_->findData(toQt(here().run)), 0));
}

void Window::listDraws() {
    runs_->setCurrentIndex(std::max(runs_->findData(toQt(here().run)), 0));
    draws_->clear();
    if (report_->draw) {
        for (const inspect::EventDraw& draw : report_->hardware->draws)
            draws_->addItem(formatted("{} of {}: {}{}", draws_->count() + 1, report_->hardware->draws.size(),
                                      draw.byApplication || !events_ ? "" : "the driver's ", draw.hardware.summary()));
        draws_->setCurrentIndex(int(*report_->draw));
    }
    const bool isDrivers = events_ && report_->draw && !report_->hardware->draws[*report_->draw].byApplication;
    drawsAction_->setVisible(draws_->count() > 1 || isDrivers);
}

}  // namespace gpuscope::app
