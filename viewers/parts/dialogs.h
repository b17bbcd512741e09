// The dialogs that several panes open.
#pragma once

#include <QString>
#include <string>

class QWidget;

namespace gpuscope::viewers {

// It does not wait for the user.
void showError(QWidget* parent, const std::string& reason);

// Asks for the name of a file that does not exist yet, and asks again for one that does. Empty when the user gives up.
// `kinds` is a list of QFileDialog's filters; a name with no extension gets the first of the chosen one.
QString askForNewFile(QWidget* parent, const QString& title, const QString& suggested, const QString& kinds);

}  // namespace gpuscope::viewers
