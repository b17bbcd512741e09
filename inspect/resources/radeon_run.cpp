#include "inspect/resources/radeon_run.h"

#include <fmt/core.h>

#include <stdexcept>

namespace gpuscope::inspect {

RadeonRun::RadeonRun(Session& session, const std::optional<std::string>& name)
    : session_(session), run_(session.radeonRun(name)), data_(session.file(), run_.id), hardware_(data_) {}

HardwareEvent RadeonRun::hardware(const Event& event) {
    if (!run_.serialised) {
        throw std::runtime_error(fmt::format(
            "run {} was recorded live, so its submissions are not tied to events; 'gpuscope replay {} --gpu {}' adds "
            "one in which they are, and 'gpuscope decode packets {}' lists this one's",
            run_.name, session_.file().path(), data_.chip().name, session_.file().path()));
    }
    std::optional<decode::LaunchKind> asked;
    if (event.kind == "draw") asked = decode::LaunchKind::Draw;
    if (event.kind == "dispatch") asked = decode::LaunchKind::Dispatch;
    return hardware_.event(event.id, asked);
}

const EventDraw& RadeonRun::draw(const Event& event, const HardwareEvent& hardware,
                                 std::optional<uint32_t> index) const {
    if (!hardware.draws.empty()) return hardware.draw(index);
    std::string message = fmt::format("event {} ({}) makes no hardware draw or dispatch on {}", uint64_t(event.id),
                                      event.function, run_.name);
    for (const std::string& problem : session_.replayProblems(run_.id, event.id)) message += "; " + problem;
    throw std::runtime_error(message);
}

DrawResources RadeonRun::resources(const Event& event, const EventDraw& draw) {
    const replay::EventState* api = nullptr;
    std::string failure;
    try {
        api = &session_.state(event.id);
    } catch (const std::runtime_error& error) {
        failure = error.what();
    }
    DrawResources found = findResources(data_.chip(), draw, api);
    if (!api) found.problems.push_back("no API names, as the replay failed: " + failure);
    return found;
}

}  // namespace gpuscope::inspect
