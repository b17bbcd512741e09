// Turns the guests' messages into the capture's numbered calls.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "capture/recorder/call_writer.h"
#include "capture/recorder/sink.h"

namespace gpuscope::capture {

class CallSink : public Sink {
public:
    // Calls after the swap that ends `lastFrame` are dropped.
    CallSink(storage::CaptureFile& file, std::optional<uint64_t> lastFrame);

    void receive(const Sender& sender, const Message& message) override;
    void ended(const Sender& sender) override;
    void flush() override { writer_.flush(); }

    // Nothing while calls are dropped.
    auto latestEvent() { return isDropping() ? std::nullopt : writer_.index().latestEvent(); }

private:
    struct Thread {
        uint32_t id = 0;
        uint64_t lastCall = 0;
        size_t openCount = 0;
        // The records of calls that have not returned: several, when a callback makes calls of its own. It is longer
        // than openCount, to reuse their memory.
        std::vector<std::vector<std::byte>> open;
    };

    Thread& threadOf(const Sender& sender, uint32_t number) {
        const uint64_t key = uint64_t(sender.process) << 32 | number;
        return recentThread_.first == key ? *recentThread_.second : findThread(key);
    }
    bool isDropping() { return lastFrame_ && writer_.index().frame() > *lastFrame_; }
    Thread& findThread(uint64_t key);
    static void enter(Thread& thread, const Message& message);
    void leave(Thread& thread, const Sender& sender, const Message& message);

    storage::CaptureFile& file_;
    CallWriter writer_;
    std::optional<uint64_t> lastFrame_;
    std::unordered_map<uint64_t, Thread> threads_;  // By process and number.
    uint32_t threadCount_ = 0;
    std::pair<uint64_t, Thread*> recentThread_{UINT64_MAX, nullptr};
};

}  // namespace gpuscope::capture
