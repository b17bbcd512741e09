// Issues a capture's calls again, in their recorded order, on one thread.
//
// The guest places each call so that this order respects every wait between the program's threads.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "replay/worker/cl/cl_player.h"
#include "replay/worker/draws/display_lists.h"
#include "replay/worker/gl/gl_player.h"
#include "replay/worker/idle_work.h"

namespace gpuscope::replay {

class Player {
public:
    Player(Request mode, Progress& progress);

    // Gets each GL and OpenCL call in place of the players, and must pass it on to one of them.
    using Observer = std::function<void(const RecordedCall& call, GlPlayer& gl, ClPlayer& cl)>;

    void playTo(uint64_t end, const Observer& observer = {});
    // The player and the context of a GL call.
    std::pair<GlPlayer&, uint32_t> homeOf(uint64_t call);
    // Of the call that was played last.
    EventState state(bool whole = true);
    Contents contents(uint64_t eventCall, const ContentsRequest& request);
    // Plays to the end.
    std::vector<ResourceUse> uses();

    const IdleWork& idleWork() const { return idleWork_; }
    const Report& report() const { return verifier_.report; }

private:
    struct Process {
        Process(Player& player)
            : playback{player.reader_, player.verifier_, player.mode_}, gl(playback, player.display_), cl(playback) {}

        Playback playback;
        GlPlayer gl;
        ClPlayer cl;
        DisplayLists lists{gl};
    };

    Process& processOf(const RecordedCall& call);
    void play(const RecordedCall& call, const Observer& observer);
    void playOwn(Process& process, const RecordedCall& call);
    void markUpload(const RecordedCall& call);
    void finishAndMark(const RecordedCall& call);
    RecordedCall lookUp(uint64_t number);
    std::vector<uint64_t> eventCalls() const;

    Request mode_;
    Progress& progress_;
    std::unique_ptr<storage::CaptureFile> file_;
    CallReader reader_, lookup_;
    Verifier verifier_;
    IdleWork idleWork_;
    EglDisplay display_;
    std::map<uint32_t, Process> processes_;
    std::pair<uint32_t, Process*> recent_{UINT32_MAX, nullptr};  // By thread.
    std::vector<uint64_t> eventCalls_;                           // When serialising.
    bool splitsLists_ = false;
    std::vector<std::byte> spare_;
};

}  // namespace gpuscope::replay
