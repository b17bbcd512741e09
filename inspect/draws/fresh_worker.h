// Asks a worker of its own, so that the session's never sees a rehearsed draw, and keeps its place.
#pragma once

#include "inspect/session/session.h"
#include "inspect/session/worker.h"

namespace gpuscope::inspect {

inline replay::Reply askAfresh(Session& session, const replay::Request& request) {
    Worker worker(session.file().path());
    worker.onProgress = session.onProgress;
    return worker.ask(request);
}

}  // namespace gpuscope::inspect
