#include "capture/recorder/recorder.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <list>

#include "capture/channel/socket.h"
#include "capture/recorder/source.h"
#include "capture/recorder/supervisor.h"

namespace gpuscope::capture {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// These bound what is lost if gpuscope itself is killed or the disk fills, and how long a reader of the file waits.
constexpr auto kCommitWhenIdleFor = 20ms;
constexpr auto kCommitEvery = 250ms;
constexpr size_t kCommitAfterBytes = size_t{32} << 20;

std::string newChannelName() {
    uint64_t secret = 0;
    if (getrandom(&secret, sizeof secret, 0) < 0) throw std::runtime_error("cannot get random bytes");
    return fmt::format("{}:gpuscope-{:016x}", getpid(), secret);
}

class Recorder {
public:
    Recorder(storage::CaptureFile& file, const std::vector<Sink*>& sinks, const std::string& channel)
        : file_(file), sinks_(sinks), listener_(listenForRings(channel)) {
        if (!listener_) throw std::runtime_error(fmt::format("cannot open a channel: {}", std::strerror(errno)));
    }

    ExitStatus run(Supervisor& program, const RecordOptions& options) {
        file_.database().execute("BEGIN IMMEDIATE");
        for (;;) {
            // Asked first, so that the drain that follows sees all that the program sent.
            const std::optional<ExitStatus> status = program.poll();
            acceptSources();
            const size_t drained = drainSources(status.has_value());
            if (options.tick) options.tick(program.pid());
            if (status) {
                commit();
                return *status;
            }
            commitIfDue(drained);
            if (drained < kPieceBytes) waitForMore();
        }
    }

private:
    void acceptSources() {
        for (int pid = 0;;) {
            const FileDescriptor ring(acceptRing(listener_.get(), pid));
            if (ring)
                sources_.emplace_back(ring, processes_++, pid);
            else if (errno == EAGAIN)
                return;
            else if (errno != EPROTO && errno != EINTR && errno != ECONNABORTED)
                throw std::runtime_error(fmt::format("cannot accept a process: {}", std::strerror(errno)));
        }
    }

    size_t drainSources(bool last) {
        size_t drained = 0;
        for (auto source = sources_.begin(); source != sources_.end();) {
            const bool over = last || source->exited();
            drained += source->drain(file_.blobs(), sinks_);
            if (over)
                for (Sink* sink : sinks_) sink->ended(source->sender());
            source = over ? sources_.erase(source) : std::next(source);
        }
        return drained;
    }

    void commitIfDue(size_t drained) {
        const Clock::time_point now = Clock::now();
        if (drained) lastMessage_ = now;
        uncommitted_ += drained;
        const bool idle = uncommitted_ && now - lastMessage_ > kCommitWhenIdleFor;
        if (!idle && uncommitted_ < kCommitAfterBytes && now - lastCommit_ < kCommitEvery) return;
        commit();
        const auto bytes = file_.database().value<uint64_t>("PRAGMA page_count").value_or(0) * pageSize_;
        for (Source& source : sources_) source.header().fileBytes = bytes;
        // A window that waits to save a note, or to add another run, needs a gap to get in.
        if (now - lastGap_ >= kCommitEvery) usleep(2000), lastGap_ = now;
        file_.database().execute("BEGIN IMMEDIATE");
        lastCommit_ = Clock::now();
        uncommitted_ = 0;
    }

    void commit() {
        for (Sink* sink : sinks_) sink->flush();
        file_.database().execute("COMMIT");
    }

    // Guests never signal: that would cost them a system call.
    void waitForMore() const {
        pollfd connecting{listener_.get(), POLLIN, 0};
        poll(&connecting, 1, Clock::now() - lastMessage_ < 100ms ? 1 : 4);
    }

    storage::CaptureFile& file_;
    const std::vector<Sink*>& sinks_;
    FileDescriptor listener_;
    std::list<Source> sources_;
    uint32_t processes_ = 0;
    size_t uncommitted_ = 0;
    uint64_t pageSize_ = file_.database().value<uint64_t>("PRAGMA page_size").value_or(0);
    Clock::time_point lastMessage_ = Clock::now(), lastCommit_ = lastMessage_, lastGap_ = lastMessage_;
};

}  // namespace

ExitStatus record(storage::CaptureFile& file, Launch launch, const std::vector<Sink*>& sinks,
                  const RecordOptions& options) {
    const std::string channel = newChannelName();
    launch.environment[kChannelVariable] = channel;
    std::optional<Recorder> recorder(std::in_place, file, sinks, channel);
    Supervisor program(launch, options.supervise);
    try {
        return recorder->run(program, options);
    } catch (...) {
        file.database().rollBack();
        recorder.reset();
        while (!program.poll()) usleep(10'000);
        throw;
    }
}

}  // namespace gpuscope::capture
