#include "replay/worker/draws/history.h"

#include <algorithm>

#include "replay/worker/draws/fragment_probe.h"
#include "replay/worker/draws/pixel_reader.h"
#include "replay/worker/draws/twin_program.h"
#include "replay/worker/gl/gl_state.h"

namespace gpuscope::replay {
namespace {

using api::EventKind;
using api::Fn;
using api::glInteger;

bool isAttachment(const Binding& binding) {
    return binding.role >= Role::ColorTarget && binding.role <= Role::StencilTarget;
}

bool countsSamples() {
    GLint query = 0;
    for (const GLenum target : {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE})
        if (!query) DRIVER(glGetQueryiv)(target, GL_CURRENT_QUERY, &query);
    return query;
}

class Follower {
public:
    Follower(GlPlayer& player, uint32_t home, const PixelRequest& pixel)
        : player_(player), home_(home), pixel_(pixel), x_(GLint(pixel.x)), y_(GLint(pixel.y)) {}

    void take(const RecordedCall& call) {
        const uint32_t id = call.record.header().context;
        if (deletesProgram(call)) return;
        noteList(call, id);
        HeldEvent& held = held_[id];
        const bool mayWrite = HeldEvent::startsWith(call) && call.function->event != EventKind::ReadBack;
        if (!held.isOpen() && (!mayWrite || call.number < pixel_.firstCall)) return player_.play(call);
        if (held.add(call)) follow(std::exchange(held, {}), id);
    }

    std::vector<PixelChange> changes;

private:
    void noteList(const RecordedCall& call, uint32_t id) {
        if (call.canonical() == Fn::glNewList)
            plainLists_.insert(openLists_[id] = call.at(0));
        else if (call.canonical() == Fn::glEndList)
            openLists_.erase(id);
        else if (const auto open = openLists_.find(id); open != openLists_.end() && !isPlain(call))
            plainLists_.erase(open->second);
    }

    bool isPlain(const RecordedCall& call) const {
        return onlyDraws(*call.function) ||
               (call.canonical() == Fn::glCallList && openLists_.empty() && plainLists_.contains(call.at(0)));
    }

    // Null when the draw can be issued again without a trace.
    const char* obstacle(const HeldEvent& draw, const GlContext& context, const std::vector<Binding>& bindings) const {
        if (!context.features.has(21, 30) || !context.features.splitFramebuffers)
            return "its context lacks queries or framebuffer objects";
        if (context.features.fixedFunction && glInteger(GL_LIST_INDEX)) return "it is compiled into a display list";
        if (!std::ranges::all_of(draw.calls(), [&](const RecordedCall& call) { return isPlain(call); }))
            return "it calls a display list that may change state";
        if (std::ranges::any_of(bindings, [](const Binding& bound) { return bound.writes && !isAttachment(bound); }))
            return "it may write to buffers or images";
        return countsSamples() ? "an occlusion query of the program is active" : nullptr;
    }

    // The draw buffer of the pixel's colour, or -1; nothing when none of its targets is among the bindings.
    std::optional<int> slotAmong(const std::vector<Binding>& bindings, const GlContext& context,
                                 const GlContext& home) const {
        std::optional<int> slot;
        for (const Binding& target : pixel_.targets) {
            if (target.resource.id.starts_with("window:") ? context.draw != home.draw : context.group != home.group)
                continue;
            for (const Binding& bound : bindings) {
                if (bound.resource.id != target.resource.id) continue;
                if (isAttachment(bound) ? bound.level != target.level || bound.layer != target.layer : !bound.writes)
                    continue;
                slot = std::max(slot.value_or(-1), bound.role == Role::ColorTarget ? int(bound.slot) : -1);
            }
        }
        return slot;
    }

    void follow(const HeldEvent& event, uint32_t id) {
        const RecordedCall& call = event.call();
        GlContext* home = player_.contexts().use(home_);
        GlContext* context = player_.contexts().use(id);
        if (!home || !context || (openLists_.contains(id) && glInteger(GL_LIST_MODE) == GL_COMPILE))
            return event.play(player_);
        const std::vector<Binding> bindings = glEventState(player_, call, false).bindings;
        const std::optional<int> slot = slotAmong(bindings, *context, *home);
        if (!slot) return event.play(player_);

        PixelChange change{call.number};
        bool missed = false;
        if (call.function->event == EventKind::Draw) {
            if (const char* why = obstacle(event, *context, bindings)) {
                change.note = std::string("its fragments are unknown: ") + why;
            } else {
                probes_.try_emplace(id, player_, id, x_, y_).first->second.examine(event, *slot, change);
                missed = change.fragments.empty();
            }
        } else if (call.function->event == EventKind::Clear && std::ranges::any_of(bindings, isAttachment)) {
            change.fragments.push_back({.verdict = scissorRejects(x_, y_) ? Verdict::Scissor : Verdict::Passed});
        }
        DRIVER(glGetError)();
        if (missed) return event.play(player_);
        change.before = readPixel(player_.contexts(), *home, pixel_.targets, x_, y_);
        event.play(player_);
        if (context->group != home->group) player_.finish();
        change.after = readPixel(player_.contexts(), *home, pixel_.targets, x_, y_);
        if (!change.fragments.empty() || change.before != change.after) changes.push_back(std::move(change));
    }

    GlPlayer& player_;
    uint32_t home_;
    const PixelRequest& pixel_;
    GLint x_, y_;
    std::set<uint64_t> plainLists_;  // Display lists that only draw.
    // By context.
    std::map<uint32_t, HeldEvent> held_;
    std::map<uint32_t, FragmentProbe> probes_;
    std::map<uint32_t, uint64_t> openLists_;
};

}  // namespace

std::vector<PixelChange> pixelHistory(Player& player, const Request& request) {
    const std::pair<GlPlayer&, uint32_t> home = player.homeOf(request.eventCall);
    Follower follower(home.first, home.second, request.pixel);
    player.playTo(request.end, [&](const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
        if (call.function->api == api::Api::Cl) return cl.play(call);
        &gl == &home.first ? follower.take(call) : gl.play(call);
    });
    return std::move(follower.changes);
}

}  // namespace gpuscope::replay
