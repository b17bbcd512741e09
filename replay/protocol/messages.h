// How gpuscope talks to its replay worker. Both come from one build, so nothing here is a stored format.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "replay/protocol/event_state.h"
#include "replay/protocol/mesh.h"
#include "replay/protocol/observations.h"
#include "replay/protocol/overlay.h"
#include "replay/protocol/pixel_history.h"

namespace gpuscope::replay {

constexpr const char* kWorkerFile = "gpuscope-replay";
constexpr int kMessageFd = 3;   // A socket.
constexpr int kProgressFd = 4;  // A file that holds a Progress.

// Survives the worker, to tell where it crashed or hangs.
struct Progress {
    std::atomic<uint64_t> call;
};

enum class Task : uint8_t {
    Play,    // From where the worker is, up to `end`. The other tasks play there first.
    State,   // Of the call just before `end`.
    Read,    // A resource's contents.
    Uses,    // Of every event on the way.
    Limits,  // Of the device; it needs no capture.
    // These watch every call on the way, and so need a fresh worker.
    History,
    Timings,
    Messages,
    Mesh,
    Overlay,
    Builds,  // The logs of building the edited sources.
};

// Wherever the program gave the driver `original`, the replay gives it `edited`.
struct SourceEdit {
    std::string original, edited;
};

struct Request {
    Task task{};
    std::string path;
    uint64_t end = UINT64_MAX;
    // These hold from the worker's first request.
    bool verify = false;
    bool window = false;
    bool serialise = false;       // Finish after each event, and mark it for the DRM hook.
    bool skipsExecution = false;  // As on a virtual chip, where the order of commands cannot matter.
    bool inspect = false;         // Keep what State needs.
    bool skipsDraws = false;      // For State and Uses alone, which then come much sooner. Kernels are skipped too.
    std::vector<SourceEdit> edits;

    uint64_t eventCall = 0;  // For Read: names belong to the context of this call.
    ContentsRequest contents;
    PixelRequest pixel;
    MeshRequest mesh;
    OverlayRequest overlay;
};

struct Finding {
    uint64_t call = 0;
    std::string text;
};

// The lists are cut short, so that a report fits the socket of a worker whose reply is read only after its exit.
struct Report {
    std::string device, driver;
    bool sameDriver = true;  // As in the capture; otherwise only data is compared, and with a tolerance.
    uint64_t calls = 0;
    uint64_t compared = 0, comparedData = 0;
    uint64_t mismatchCount = 0, problemCount = 0;
    std::vector<Finding> mismatches;
    std::vector<Finding> problems;  // Calls that could not be made as recorded.
};

struct Reply {
    std::string error;
    Report report;
    EventState state;
    bool stateNeedsDraws = false;  // It must be asked again, of a worker that skips none.
    Contents contents;
    std::vector<ResourceUse> uses;
    std::string limits;
    std::vector<PixelChange> history;
    std::vector<CallTime> times;
    std::vector<Message> messages;
    Mesh mesh;
    FragmentCounts overlay;
    std::vector<BuildLog> builds;
};

// They return false, or nothing, when the other side has gone.
bool send(int fd, const Request& request);
bool send(int fd, const Reply& reply);
std::optional<Request> receiveRequest(int fd);
std::optional<Reply> receiveReply(int fd);

}  // namespace gpuscope::replay
