#include "inspect/draws/targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace gpuscope::inspect {

using replay::Binding;
using replay::Role;

std::vector<Binding> targetsOf(Session& session, const Event& event, const std::string& wanted) {
    const replay::EventState& state = session.state(event.id);
    const auto find = [&](std::initializer_list<Role> roles, const std::string& name) -> const Binding* {
        for (const Role role : roles)
            for (const Binding& binding : state.bindings)
                if (binding.role == role && binding.resource.isImage && !binding.resource.id.starts_with("mem:") &&
                    (name.empty() || binding.resource.id == name || binding.resource.label == name))
                    return &binding;
        return nullptr;
    };
    const Binding* main = wanted.empty() ? find({Role::ColorTarget, Role::Destination, Role::Source}, "")
                                         : find({Role::ColorTarget, Role::DepthTarget, Role::StencilTarget,
                                                 Role::Destination, Role::Source, Role::Image, Role::Sampled},
                                                wanted);
    if (!main && !wanted.empty())
        throw std::runtime_error(
            fmt::format("{} is no colour target, nor any other OpenGL picture, of event {}; 'show "
                        "state' lists them",
                        wanted, uint64_t(event.id)));
    std::vector<Binding> targets;
    const auto add = [&](const Binding* binding, Role role) {
        if (binding) targets.emplace_back(*binding).role = role;
    };
    const auto has = [&](const char* part) { return main && main->resource.format.find(part) != std::string::npos; };
    if (has("DEPTH")) add(main, Role::DepthTarget);
    if (has("STENCIL")) add(main, Role::StencilTarget);
    if (targets.empty()) {
        add(main, Role::ColorTarget);
        const bool isWindow = main && main->resource.id.starts_with("window:");
        for (const Role role : {Role::DepthTarget, Role::StencilTarget})
            if (isWindow)
                targets.push_back({.role = role, .resource = {.id = "window:depth"}});
            else if (!main || main->role == Role::ColorTarget)
                add(find({role}, ""), role);
    }
    if (targets.empty())
        throw std::runtime_error(fmt::format("event {} ({}) has no OpenGL picture; choose a draw, a clear or a swap",
                                             uint64_t(event.id), event.function));
    return targets;
}

std::array<uint32_t, 2> sizeOf(const Binding& target) {
    const uint32_t level = std::min(target.level, 31u);
    return {std::max(target.resource.width >> level, 1u), std::max(target.resource.height >> level, 1u)};
}

uint64_t firstCallFrom(const Session& session, const Event& event, std::optional<EventId> from) {
    if (from > event.id)
        throw std::runtime_error(fmt::format("what ends at event {} cannot start after it", uint64_t(event.id)));
    const uint64_t first =
        from ? uint64_t(*from)
             : *session.file().database().value<uint64_t>("SELECT min(id) FROM events WHERE frame = ?", event.frame);
    return first ? uint64_t(session.event(EventId{first - 1}).call) + 1 : 0;
}

}  // namespace gpuscope::inspect
