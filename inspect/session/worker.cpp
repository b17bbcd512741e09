#include "inspect/session/worker.h"

#include <csignal>

namespace gpuscope::inspect {

Worker::Worker(const std::string& path, const std::function<void(capture::Launch&)>& prepare) : WorkerLink(path) {
    capture::Launch how = launch();
    if (prepare) prepare(how);
    pid_ = capture::spawn(how);
    closeWorkerEnd();
}

Worker::~Worker() {
    if (!pid_) return;
    kill(pid_, SIGKILL);
    capture::waitFor(pid_);
}

replay::Reply Worker::ask(const replay::Request& request) {
    position_ = request.end;
    send(request, false);
    while (!replied(std::chrono::milliseconds(100))) tick(pid_);
    return receive([&] { return capture::waitFor(std::exchange(pid_, 0)); });
}

}  // namespace gpuscope::inspect
