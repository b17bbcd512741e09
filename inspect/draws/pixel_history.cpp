#include "inspect/draws/pixel_history.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "inspect/draws/fresh_worker.h"

namespace gpuscope::inspect {
namespace {

using replay::Binding;
using replay::Role;

std::vector<Binding> targetsOf(const replay::EventState& state, const Event& event, const std::string& wanted) {
    std::vector<Binding> targets;
    const auto add = [&](Role role, Role as, const std::string& name) {
        const auto found = std::ranges::find_if(state.bindings, [&](const Binding& binding) {
            return binding.role == role && binding.resource.isImage && binding.resource.id.find("mem:") != 0 &&
                   (name.empty() || binding.resource.id == name || binding.resource.label == name);
        });
        if (found == state.bindings.end()) return false;
        targets.emplace_back(*found).role = as;
        return true;
    };
    // A swap or a read-back has no target, but the picture that it takes has a history.
    const bool takes = event.kind == "swap" || event.kind == "readback";
    const bool hasColor = add(takes ? Role::Source : Role::ColorTarget, Role::ColorTarget, wanted) ||
                          add(Role::Destination, Role::ColorTarget, wanted);
    if (!hasColor && !wanted.empty())
        throw std::runtime_error(
            fmt::format("{} is no colour target of event {}; 'show state' lists them", wanted, uint64_t(event.id)));
    const bool window = hasColor && targets[0].resource.id.starts_with("window:");
    if (window) targets[0].resource.id = "window:color";
    for (const Role role : {Role::DepthTarget, Role::StencilTarget})
        if (!add(role, role, "") && window) targets.push_back({.role = role, .resource = {.id = "window:depth"}});
    if (targets.empty())
        throw std::runtime_error(fmt::format("event {} ({}) has no OpenGL picture; choose a draw, a clear or a swap",
                                             uint64_t(event.id), event.function));
    return targets;
}

}  // namespace

PixelHistory pixelHistory(Session& session, const PixelQuestion& question) {
    const Event event = session.event(question.event);
    if (question.from > question.event)
        throw std::runtime_error(
            fmt::format("a history that ends at event {} cannot start after it", uint64_t(event.id)));
    PixelHistory history{targetsOf(session.state(event.id), event, question.target)};
    const Binding& first = history.targets[0];
    const uint32_t width = std::max(first.resource.width >> first.level, 1u),
                   height = std::max(first.resource.height >> first.level, 1u);
    if (question.x >= width || question.y >= height)
        throw std::runtime_error(fmt::format("pixel {},{} is outside {}, which is {}x{}", question.x, question.y,
                                             first.resource.id, width, height));
    const uint64_t from = question.from ? uint64_t(*question.from)
                                        : *session.file().database().value<uint64_t>(
                                              "SELECT min(id) FROM events WHERE frame = ?", event.frame);
    replay::Reply reply =
        askAfresh(session, {.task = replay::Task::History,
                            .end = uint64_t(event.call) + 1,
                            .eventCall = uint64_t(event.call),
                            .pixel = {question.x, question.y, history.targets,
                                      from ? uint64_t(session.event(EventId{from - 1}).call) + 1 : 0}});
    for (replay::PixelChange& change : reply.history)
        if (const auto id = session.eventAtOrBefore(CallId{change.call}))
            history.entries.push_back({session.event(*id), std::move(change)});
    return history;
}

}  // namespace gpuscope::inspect
