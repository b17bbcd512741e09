// The window that is shown when no file is named: recent captures, and the ways to open or make one.
#pragma once

#include <QWidget>

namespace gpuscope::app {

class StartPage : public QWidget {
public:
    StartPage();
};

}  // namespace gpuscope::app
