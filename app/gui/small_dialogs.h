// The dialogs of the menus: for a new run, and for what a command prints. Also parts that dialogs share.
#pragma once

#include <QStringList>
#include <functional>
#include <optional>

#include "inspect/capturing/replay_capture.h"

class QLayout;
class QLineEdit;
class QPlainTextEdit;
class QProcess;
class QWidget;

namespace gpuscope::app {

// Asks for a chip and a build of Mesa. `event` is offered as the last one to replay.
std::optional<inspect::ReplayOptions> askForRun(QWidget* parent, const QString& chip, storage::EventId event);

// The entry, and a button that fills it with what `choose` returns, unless that is nothing.
QLayout* withBrowseButton(QLineEdit* entry, const std::function<QString()>& choose);
// A read-only view of all that the process prints.
QPlainTextEdit* makeOutputView(QProcess& process, const QString& placeholder);

QString commandLineTool();
// Runs it with these arguments, and shows its output as it comes.
void showCommand(QWidget* parent, const QStringList& arguments);

}  // namespace gpuscope::app
