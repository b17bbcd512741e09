#include "app/gui/start_page.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>

#include "app/gui/opening.h"
#include "viewers/parts/pane.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::app {

using namespace viewers;

StartPage::StartPage() {
    setWindowTitle("gpuscope");
    resize(820, 480);
    openDrops(this);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(36, 28, 36, 28);
    layout->setSpacing(12);
    auto* title = new QLabel("gpuscope");
    title->setStyleSheet("font-size: 30px; font-weight: bold");
    layout->addWidget(title);
    layout->addWidget(
        new QLabel("From an OpenGL or OpenCL call down to its packets, tiled memory, machine code and registers."));

    auto* buttons = new QHBoxLayout;
    const auto add = [&](const QString& text, const QKeySequence& keys, void (*act)(QWidget*)) {
        auto* button = new QPushButton(text);
        button->setObjectName(text);
        button->setShortcut(keys);
        button->setMinimumSize(170, 36);
        connect(button, &QPushButton::clicked, [this, act] { act(this); });
        buttons->addWidget(button);
    };
    add("Capture a program…", QKeySequence::New, launchProgram);
    add("Open a file…", QKeySequence::Open, chooseFile);
    add("Write a kernel", {}, [](QWidget* page) { openWindow(page, {.kind = FileKind::Workbench}); });
    add("Explore a tiling", {}, [](QWidget* page) { openWindow(page, {.kind = FileKind::Surface}); });
    layout->addLayout(buttons);
    layout->addWidget(
        new Caption({{"Or drop a capture, a kernel, a shader, a dump of packets or a tiled surface here."}}));

    const QStringList paths = recentFiles();
    auto* recent = new RowTree("Recent", {{"Recent", 220}, {"Folder"}, {"Size", 80}, {"Changed", 130}},
                               [this, paths](const Link& link) { openFile(this, paths[qsizetype(link.index)]); });
    recent->setRootIsDecorated(false);
    recent->setRows({size_t(paths.size()), [paths](size_t index) {
                         const QFileInfo file(paths[qsizetype(index)]);
                         return Row{{{file.fileName(), Tone::Text, Link{.index = index}},
                                     {file.path(), Tone::Faint},
                                     {sizeText(uint64_t(file.size())), Tone::Faint},
                                     {file.lastModified().toString("yyyy-MM-dd hh:mm"), Tone::Faint}}};
                     }});
    auto* slot = new Slot(recent);
    paths.isEmpty() ? slot->explain("The files that you open will be listed here.") : slot->showContent();
    layout->addWidget(slot);
}

}  // namespace gpuscope::app
