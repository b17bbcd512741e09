// What the panes of one window share: the threads that answer their questions, and the way to follow a link.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "viewers/parts/background.h"
#include "viewers/parts/link.h"

namespace gpuscope::inspect {
class Explorer;
struct Outline;
}  // namespace gpuscope::inspect

namespace gpuscope::viewers {

class DebugSession;

// A Surface may have no file, and a Workbench has none.
enum class FileKind : uint8_t { Capture, Shaders, Packets, Surface, Workbench };

// A thread that never asks for a texture's or a buffer's contents replays without the draws, which is far quicker.
enum class Needs : uint8_t { Contents, OnlyState };

// A thread with a connection of its own to the capture, which it opens on first use.
class CaptureThread {
public:
    CaptureThread(std::string path, const char* activity, Needs needs);
    ~CaptureThread();

    void ask(Background::Topic topic, std::function<Background::Delivery(inspect::Explorer&)> work,
             Background::Failure failed);
    // Forgets all answers, and ends the replay worker, before the next question.
    void startAfresh();
    Background& background() { return background_; }

private:
    std::string path_;
    Needs needs_;
    std::unique_ptr<inspect::Explorer> explorer_;
    Background background_;  // Last, so that it stops first.
};

// Event ids in rising order, each with its nanoseconds on the host's GPU.
using EventTimes = std::vector<std::pair<uint64_t, uint64_t>>;

struct Context {
    Context(const std::string& file, FileKind fileKind);

    // For work that must neither wait for the others nor hold them up. The window shows its progress and cancels it.
    // One that is never asked about the capture never opens it.
    CaptureThread& addThread(const char* activity, Needs needs = Needs::Contents) {
        return threads_.emplace_back(path, activity, needs);
    }
    std::vector<Background*> threads();
    // As replays.ask(), but also for a file that is no capture, whose explorer is null.
    void askOfAnyFile(Background::Topic topic, std::function<Background::Delivery(inspect::Explorer*)> work,
                      Background::Failure failed);

    const std::string path;
    const FileKind kind;

private:
    std::list<CaptureThread> threads_;

public:
    CaptureThread& replays;   // Pictures and bytes.
    CaptureThread& listings;  // What the file alone answers, which must not wait for one.
    Background& tools;        // Short work that needs no capture.

    std::shared_ptr<const inspect::Outline> outline;  // Null until it is read, and for a file that is no capture.

    Follow follow;
    std::function<void()> retry;
    // Takes the preset layout of that name.
    std::function<void(std::string_view preset)> arrange;
    // With no chip, it asks for one and for a build of Mesa.
    std::function<void(const std::string& chip)> addRun;
    // A resource's id, or nothing.
    std::function<void(const std::string& resource)> selectResource;
    std::function<void(size_t shader, std::optional<uint32_t> instruction)> selectCode;
    // Puts them beside the events and on the timeline.
    std::function<void(std::shared_ptr<const EventTimes>)> showTimings;

    std::function<void()> measureTimings;
    std::weak_ptr<DebugSession> debugSession;  // The debugger's panes own it together.
};

}  // namespace gpuscope::viewers
