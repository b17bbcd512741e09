#include "inspect/resources/radeon_run.h"

#include <fmt/core.h>

#include <stdexcept>

#include "inspect/resources/stage_resources.h"
#include "inspect/session/state_text.h"

namespace gpuscope::inspect {

RadeonRun::RadeonRun(Session& session, const std::optional<std::string>& name)
    : session_(session), run_(session.radeonRun(name)), data_(session.file(), run_.id), hardware_(data_) {}

const RunShaders& RadeonRun::shaders() const {
    return shaders_ ? *shaders_ : shaders_.emplace(session_.file(), run_, data_.chip());
}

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
    DrawResources found = resources(draw, api);
    if (!api) found.problems.push_back("no API names, as the replay failed: " + failure);
    return found;
}

DrawResources RadeonRun::resources(const EventDraw& draw, const replay::EventState* api) const {
    std::vector<Shader> launched;
    return findResources(data_.chip(), draw, api, [&](replay::Stage wanted) -> const decode::NirShader* {
        if (launched.empty()) launched = shaders().ofDraw(draw);
        for (const Shader& shader : launched)
            for (const ShaderStage& stage : shader.stages)
                if (stage.name == nirNameOf(wanted)) return stage.handedOver ? &*stage.handedOver : &*stage.compiled;
        return nullptr;
    });
}

}  // namespace gpuscope::inspect
