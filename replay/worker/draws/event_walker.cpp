#include "replay/worker/draws/event_walker.h"

#include <utility>

#include "replay/protocol/targets.h"
#include "replay/worker/gl/gl_state.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

// What the program did on reading a result is in the capture. Only these calls let the driver act on one.
bool usesQueryResults(const Request& request) {
    const auto file = storage::CaptureFile::open(request.path);
    CallReader reader(*file);
    for (const RecordedCall* call = reader.next(); call; call = reader.next()) {
        if (!call->function) continue;
        const std::string_view name = call->function->name;
        if (name.starts_with("glBeginConditionalRender") || name.starts_with("glGetQueryBuffer") ||
            (call->canonical() == Fn::glBindBuffer && call->at(0) == GL_QUERY_BUFFER))
            return true;
    }
    return false;
}

}  // namespace

EventWalker::EventWalker(Player& player, const Request& request)
    : player_(player), request_(request), home_(player.homeOf(request.eventCall)), lists_(home_.first) {}

void EventWalker::take(const RecordedCall& call, const Visit& visit) {
    const uint32_t id = call.record.header().context;
    // A deleted program lives only while it is current, and a rehearsal may put another in its place.
    if (call.canonical() == Fn::glDeleteProgram) return;
    HeldEvent& held = held_[id];
    if (!held.isOpen() && lists_.take(call, request_.eventCall, visit)) return;
    if (call.canonical() == Fn::glBeginQuery) unusedQueries_.insert(id);
    if (!held.isOpen() && (!HeldEvent::startsWith(call) || call.function->event == api::EventKind::ReadBack))
        return player().play(call);
    if (held.add(call)) visit(std::exchange(held, {}));
}

void EventWalker::walk(uint64_t firstCall, const Visit& visit) {
    std::exception_ptr failure;
    const Visit filtered = [&](const HeldEvent& event) {
        try {
            const bool isWanted =
                event.call().number >= firstCall && !failure && home() && player().contexts().use(event.context());
            isWanted ? visit(event) : lists_.play(event);
        } catch (const std::runtime_error&) {
            failure = std::current_exception();
        }
        unusedQueries_.erase(event.context());
    };
    player_.playTo(request_.end, [&](const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
        if (call.function->api == api::Api::Cl) return cl.play(call);
        &gl == &player() ? take(call, filtered) : gl.play(call);
    });
    if (failure) std::rethrow_exception(failure);
}

Aim EventWalker::aimOf(const HeldEvent& event, const std::vector<Binding>& targets) {
    const GlContext& ours = *home();
    const GlContext& context = *player().contexts().use(event.context());
    Aim aim{glEventState(player(), event.call(), false).bindings};
    for (const Binding& target : targets) {
        if (target.resource.id.starts_with("window:") ? context.draw != ours.draw : context.group != ours.group)
            continue;
        for (const Binding& bound : aim.bindings) {
            if (bound.resource.id != target.resource.id) continue;
            const bool isAttached = isTarget(bound);
            // A layered attachment counts as its layer 0, and may write to any.
            aim.mayWrite |= isAttached ? bound.level == target.level : bound.writes;
            if (!isAttached || bound.level != target.level || bound.layer != target.layer) continue;
            aim.drawsTo = true;
            if (bound.role == Role::ColorTarget) aim.slot = int(bound.slot);
        }
    }
    return aim;
}

bool EventWalker::mayRestartQueries(const HeldEvent& event) {
    // Outside a display list, the last event has nothing after it.
    if (event.call().number == request_.eventCall) return true;
    if (unusedQueries_.erase(event.context())) return true;
    if (!usesQueryResults_) usesQueryResults_ = usesQueryResults(request_);
    return !*usesQueryResults_;
}

}  // namespace gpuscope::replay
