// What the panes of one window share: the threads that answer their questions, and the way to follow a link.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "viewers/parts/background.h"
#include "viewers/parts/link.h"

namespace gpuscope::inspect {
class Explorer;
}

namespace gpuscope::viewers {

// A thread with a connection of its own to the capture, which it opens on first use.
class CaptureThread {
public:
    explicit CaptureThread(std::string path);
    ~CaptureThread();

    void ask(Background::Topic topic, std::function<Background::Delivery(inspect::Explorer&)> work,
             Background::Failure failed);
    // Forgets all answers, and ends the replay worker, before the next question.
    void startAfresh();
    Background& background() { return background_; }

private:
    std::string path_;
    std::unique_ptr<inspect::Explorer> explorer_;
    Background background_;  // Last, so that it stops first.
};

struct Context {
    explicit Context(const std::string& file) : path(file), replays(file), listings(file) {}

    std::array<Background*, 3> threads() { return {&replays.background(), &listings.background(), &tools}; }

    const std::string path;
    CaptureThread replays;   // All that may need a replay.
    CaptureThread listings;  // What the file alone answers, which must not wait for one.
    Background tools;        // Compilers and queries.

    std::function<void(const Link&)> follow;
    std::function<void()> retry;
    std::function<void(const std::string& chip)> addRun;
    // A resource's id, or nothing.
    std::function<void(const std::string& resource)> selectResource;
    std::function<void(size_t shader, std::optional<uint32_t> instruction)> selectCode;
};

}  // namespace gpuscope::viewers
