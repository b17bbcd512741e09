// What a window's threads are doing, how far they are, and the button that cancels them.
#pragma once

#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

class QProgressBar;

namespace gpuscope::app {

// It keeps its room while it is blank, so that nothing beside it moves.
class ProgressStrip : public QWidget {
public:
    explicit ProgressStrip(viewers::Context& context);

    bool isIdle() const;
    // To call several times a second. Returns for how many calls in a row there has been work.
    int tick();

private:
    viewers::Context& context_;
    viewers::Caption* activity_ = new viewers::Caption;
    QProgressBar* bar_;
    QWidget* content_;
    int busyTicks_ = 0;
};

}  // namespace gpuscope::app
