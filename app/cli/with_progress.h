// Shows progress while a question replays the capture, and clears it before the answer is printed.
#pragma once

#include "app/cli/progress.h"
#include "inspect/session/session.h"

namespace gpuscope::cli {

template <class Question>
auto withProgress(inspect::Session& session, const Question& ask) {
    struct Attached {
        inspect::Session& to;
        ~Attached() { to.onProgress = nullptr; }
    };
    ReplayProgress progress("Replaying");
    session.onProgress = std::ref(progress);
    const Attached attached{session};
    return ask();
}

}  // namespace gpuscope::cli
