// What a window is opened on, and the ways in which a user asks for one.
#pragma once

#include <QStringList>
#include <cstdint>
#include <optional>
#include <string>

#include "viewers/parts/context.h"

class QWidget;

namespace gpuscope::app {

using viewers::FileKind;

struct Opening {
    std::string path;
    std::optional<uint64_t> event;
    std::optional<std::string> gpu;
    std::optional<FileKind> kind;
    std::string options;  // As inspect::FileQuestion has them.
    std::optional<std::string> mesa;
};

// Tells the kind by the file's extension, fills in what a source or a surface needs, and turns `gpu` into the name of a
// run or chip. Throws for a file, event or run that is not there, and for a file of no known kind that is no capture.
Opening checked(Opening opening);

// Each opens a new window, or says in a message box why it cannot. A start page that asked is closed.
void openWindow(QWidget* asker, const Opening& opening);
// It asks what a file of no known kind holds.
void openFile(QWidget* asker, const QString& path);
void chooseFile(QWidget* asker);
void launchProgram(QWidget* asker);
// Makes the widget open the files that are dropped on it.
void openDrops(QWidget* widget);

// The newest first; only those that still exist.
QStringList recentFiles();
void rememberFile(const QString& path);

}  // namespace gpuscope::app
