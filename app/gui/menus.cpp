// The window's menus, with their shortcuts.
#include <QInputDialog>
#include <QMenuBar>
#include <QSettings>

#include "app/gui/small_dialogs.h"
#include "app/gui/window.h"
#include "viewers/events/event_pane.h"

namespace gpuscope::app {

using namespace viewers;
using inspect::EventId;

namespace {

// An empty state forgets it. The others are read anew, as another window may have changed them.
void storeLayout(const QString& name, const QByteArray& state) {
    QVariantMap layouts = QSettings().value("layouts").toMap();
    state.isEmpty() ? void(layouts.remove(name)) : void(layouts[name] = state);
    QSettings().setValue("layouts", layouts);
}

}  // namespace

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
    file->addAction("Write a &kernel", [this] { openWindow(this, {.kind = FileKind::Workbench}); });
    file->addAction("Explore a &tiling", [this] { openWindow(this, {.kind = FileKind::Surface}); });
    file->addSeparator();
    file->addAction("Close the &window", QKeySequence("Ctrl+W"), [this] { close(); });
    makeGoMenu(bar->addMenu("&Go"));
    makeViewMenu(bar->addMenu("&View"));
    QMenu* help = bar->addMenu("&Help");
    help->addAction("Try this machine's &drivers", [this] { showCommand(this, {"doctor"}); });
    help->addAction("The &chips", [this] { showCommand(this, {"chips", "--all"}); });
    help->addAction("The &plugins", [this] { showCommand(this, {"plugins"}); });
    help->addAction("&Version", [this] { showCommand(this, {"--version"}); });
}

void Window::makeGoMenu(QMenu* menu) {
    menu->addActions({back_, forward_});
    menu->addAction("&Load again", QKeySequence("F5"), context_.retry);
    if (!events_) return;
    menu->addSeparator();
    const auto add = [&](const char* text, const char* keys, std::function<void(EventId)> act) {
        menu->addAction(text, QKeySequence(keys), [this, act = std::move(act)] {
            history_.empty() || context_.outline->events.empty() ? void() : act(here().event);
        });
    };
    const auto next = [this](int direction, bool onlyShaderWork) {
        return [this, direction, onlyShaderWork](EventId from) {
            auto id = uint64_t(from) + uint64_t(direction);
            while (onlyShaderWork && id < context_.outline->events.size() &&
                   !context_.outline->events[id].runsShaders())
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
                                            int(context_.outline->events.size() - 1), 1, &isChosen);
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
        connect(saved, &QMenu::aboutToShow, [this, saved] { listLayouts(saved); });
    }
    menu->addAction("&Enlarge the pane, or put it back", QKeySequence("F11"), [this] {
        Pane* focused = nullptr;
        for (Pane* pane : docks_.panes())
            if (pane->isAncestorOf(focusWidget())) focused = pane;
        docks_.enlarge(focused);
    });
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

void Window::listLayouts(QMenu* menu) {
    menu->clear();
    const QVariantMap layouts = QSettings().value("layouts").toMap();
    for (const QString& name : layouts.keys())
        menu->addAction(plainCaption(name), [this, state = layouts[name].toByteArray()] {
            docks_.enlarge(nullptr);
            restoreState(state);
        });
    menu->addSeparator();
    menu->addAction("&Save this one…", [this] {
        const QString name = QInputDialog::getText(this, "Save the layout", "Name").trimmed();
        if (!name.isEmpty()) storeLayout(name, saveState());
    });
    QAction* forget = menu->addAction("&Forget one…", [this, names = layouts.keys()] {
        bool isChosen = false;
        const QString name = QInputDialog::getItem(this, "Forget a layout", "Name", names, 0, false, &isChosen);
        if (isChosen) storeLayout(name, {});
    });
    forget->setEnabled(!layouts.isEmpty());
}

}  // namespace gpuscope::app
