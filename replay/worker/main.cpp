// The replay worker. gpuscope starts it, and sends it requests (replay/protocol/messages.h).
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "replay/confinement/confinement.h"
#include "replay/worker/cl/relaunch.h"
#include "replay/worker/device_limits.h"
#include "replay/worker/draws/history.h"
#include "replay/worker/draws/mesh.h"
#include "replay/worker/draws/observations.h"
#include "replay/worker/draws/overlay.h"
#include "replay/worker/player.h"

namespace gpuscope::replay {
namespace {

Reply answer(const Request& request, Player*& player, Progress& progress) {
    Reply reply;
    if (request.task == Task::Limits) {
        reply.limits = deviceLimits().text();
        return reply;
    }
    if (!player) player = new Player(request, progress);
    if (request.task == Task::Uses) reply.uses = player->uses();
    if (request.task == Task::History) reply.history = pixelHistory(*player, request);
    if (request.task == Task::Timings) reply.times = timeEvents(*player, request);
    if (request.task == Task::Messages) reply.messages = collectMessages(*player, request);
    if (request.task == Task::Mesh) reply.mesh = meshOf(*player, request);
    if (request.task == Task::Overlay) reply.overlay = countFragments(*player, request);
    if (request.task == Task::Builds) reply.builds = buildEdits(*player, request);
    if (!reply.builds.empty() && reply.builds.back().failed) return reply;
    player->playTo(request.end);
    if (request.task == Task::State) reply.state = player->state();
    reply.stateNeedsDraws = player->idleWork().mayHaveChanged(reply.state);
    if (request.task == Task::Read) reply.contents = player->contents(request.eventCall, request.contents);
    if (request.task == Task::Play) reply.report = player->report();
    return reply;
}

int relaunchFrom(const char* path) {
    try {
        setenv("TMPDIR", std::filesystem::absolute(path).parent_path().c_str(), 1);
        confine();
        relaunch(loadLaunch(path));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "gpuscope: {}\n", error.what());
        return 2;
    }
}

// A worker that hangs in a driver must not outlive gpuscope.
void exitWithParent() {
    pollfd hangUp{kMessageFd, 0, 0};
    while (poll(&hangUp, 1, -1) < 0) continue;
    _exit(1);
}

}  // namespace
}  // namespace gpuscope::replay

int main(int argc, char** argv) {
    using namespace gpuscope::replay;
    if (argc == 2) return relaunchFrom(argv[1]);
    void* progress = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, kProgressFd, 0);
    if (progress == MAP_FAILED) {
        fmt::print(stderr, "This is gpuscope's replay worker. Use: gpuscope replay FILE\n");
        return 2;
    }
    bool started = false;
    Player* player = nullptr;
    while (const std::optional<Request> request = receiveRequest(kMessageFd)) {
        Reply reply;
        try {
            if (!started) {
                confine(request->window);
                std::thread(exitWithParent).detach();
                started = true;
            }
            reply = answer(*request, player, *static_cast<Progress*>(progress));
        } catch (const std::exception& error) {
            reply.error = error.what();
        }
        send(kMessageFd, reply);
    }
    // The program's objects are still alive, and drivers are slow or crash when they are torn down in that state.
    std::fflush(nullptr);
    _exit(0);
}
