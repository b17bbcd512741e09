// The dialogs of the menus: for a new run, and for what a command prints.
#pragma once

#include <QStringList>
#include <optional>

#include "inspect/capturing/replay_capture.h"

class QWidget;

namespace gpuscope::app {

// Asks for a chip and a build of Mesa. `event` is offered as the last one to replay.
std::optional<inspect::ReplayOptions> askForRun(QWidget* parent, const QString& chip, storage::EventId event);

QString commandLineTool();
// Runs it with these arguments, and shows its output as it comes.
void showCommand(QWidget* parent, const QStringList& arguments);

}  // namespace gpuscope::app
