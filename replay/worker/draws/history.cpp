#include "replay/worker/draws/history.h"

#include <stdexcept>
#include <utility>

#include "replay/worker/draws/fragment_probe.h"
#include "replay/worker/draws/pixel_reader.h"

namespace gpuscope::replay {
namespace {

using api::EventKind;

class Follower {
public:
    Follower(EventWalker& walker, const PixelRequest& pixel) : walker_(walker), pixel_(pixel) {}

    void follow(const HeldEvent& event) {
        change_ = {event.call().number};
        hasBefore_ = false;
        const bool isList = callsLists(event.call());
        // Between its draws, a list may copy pixels.
        if (isList && walker_.aimOf(event, pixel_.targets).mayWrite) readBefore();
        int64_t draws = 0;
        walker_.lists().playSteps(event, [&](const HeldEvent& step) {
            const size_t earlier = change_.fragments.size();
            examine(step);
            step.play(walker_.player());
            if (!isList || step.call().function->event != EventKind::Draw) return;
            for (Fragment& fragment : std::span(change_.fragments).subspan(earlier)) fragment.place.draw = draws;
            ++draws;
        });
        if (!hasBefore_) return;
        if (isList && draws == 1)
            for (Fragment& fragment : change_.fragments) fragment.place.draw = -1;
        // The inspector waits only for the contexts that share with it.
        if (walker_.player().contexts().use(event.context())) DRIVER(glFinish)();
        change_.after = read();
        if (!change_.fragments.empty() || change_.before != change_.after) changes.push_back(std::move(change_));
    }

    std::vector<PixelChange> changes;

private:
    PixelValue read() {
        return readPixel(walker_.player().contexts(), *walker_.home(), pixel_.targets, GLint(pixel_.x),
                         GLint(pixel_.y));
    }

    void readBefore() {
        if (!std::exchange(hasBefore_, true)) change_.before = read();
    }

    void examine(const HeldEvent& step) {
        const Aim aim = walker_.aimOf(step, pixel_.targets);
        if (!aim.mayWrite) return;
        const EventKind kind = step.call().function->event;
        if (aim.drawsTo && kind == EventKind::Clear) {
            const bool isScissored = scissorRejects(GLint(pixel_.x), GLint(pixel_.y));
            change_.fragments.push_back({.verdict = isScissored ? Verdict::Scissor : Verdict::Passed});
        } else if (aim.drawsTo && kind == EventKind::Draw) {
            try {
                const size_t earlier = change_.fragments.size();
                probes_.try_emplace(step.context(), walker_, step.context(), pixel_)
                    .first->second.examine(step, aim, change_);
                if (change_.fragments.size() == earlier) return;
            } catch (const std::runtime_error& obstacle) {
                change_.note = std::string("its fragments are unknown: ") + obstacle.what();
            }
        }
        readBefore();
    }

    EventWalker& walker_;
    const PixelRequest& pixel_;
    std::map<uint32_t, FragmentProbe> probes_;  // By context.
    PixelChange change_;
    bool hasBefore_ = false;
};

}  // namespace

std::vector<PixelChange> pixelHistory(Player& player, const Request& request) {
    EventWalker walker(player, request);
    Follower follower(walker, request.pixel);
    walker.walk(request.pixel.firstCall, std::bind_front(&Follower::follow, &follower));
    return std::move(follower.changes);
}

}  // namespace gpuscope::replay
