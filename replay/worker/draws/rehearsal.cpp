#include "replay/worker/draws/rehearsal.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "replay/worker/draws/twin_program.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

// Leaves an empty statement in the place of each. False when there was none.
bool removeDiscards(std::string& text) {
    constexpr std::string_view kWord = "discard";
    const auto inName = [&](size_t at) {
        return at < text.size() && (std::isalnum(uint8_t(text[at])) || text[at] == '_');
    };
    const size_t size = text.size();
    for (size_t at = text.find(kWord); at != std::string::npos; at = text.find(kWord, at + 1))
        if (!inName(at - 1) && !inName(at + kWord.size())) text.erase(at, kWord.size());
    return text.size() != size;
}

}  // namespace

GLuint Rehearsal::programWithoutDiscard(Twins& twins) const {
    const GLuint program = programOf(features(), Stage::Fragment);
    if (!program) return 0;
    std::vector<ShaderSource> sources = context_.group->programs.sources(program);
    bool discards = false;
    std::string key = std::to_string(program);
    for (ShaderSource& source : sources) {
        discards |= source.stage == Stage::Fragment && removeDiscards(source.text);
        key += source.text;
    }
    if (!discards) return 0;
    for (const api::GlActiveVariable& attribute : api::glActiveAttributes(program))
        key += fmt::format(" {} {}", attribute.name, attribute.location);
    const auto [entry, isNew] = twins.try_emplace(key);
    return isNew ? entry->second = linkTwin(program, sources) : entry->second;
}

void Rehearsal::interrupt(EventWalker& walker, const HeldEvent& draw) {
    std::vector<std::pair<GLenum, GLint>> active;
    for (const GLenum target :
         {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED_CONSERVATIVE, GL_PRIMITIVES_GENERATED}) {
        GLint query = 0;
        DRIVER(glGetQueryiv)(target, GL_CURRENT_QUERY, &query);
        if (query) active.emplace_back(target, query);
    }
    if (!active.empty() && !walker.mayRestartQueries(draw))
        throw std::runtime_error("it adds to a query whose result may decide what is drawn");
    for (const auto& query : active) {
        DRIVER(glEndQuery)(query.first);
        changes_.atEnd([query] { DRIVER(glBeginQuery)(query.first, query.second); });
    }
    changes_.unbindQueryBuffer();
    if (!glInteger(GL_TRANSFORM_FEEDBACK_ACTIVE) || glInteger(GL_TRANSFORM_FEEDBACK_PAUSED)) return;
    DRIVER(glPauseTransformFeedback)();
    changes_.atEnd([] { DRIVER(glResumeTransformFeedback)(); });
}

Rehearsal::Rehearsal(EventWalker& walker, const HeldEvent& draw, const std::vector<Binding>& bindings, Twins& twins)
    : context_(*walker.player().contexts().use(draw.context())), changes_(features()) {
    if (!features().has(21, 30) || !features().splitFramebuffers)
        throw std::runtime_error("its context lacks queries or framebuffer objects");
    if (features().fixedFunction && glInteger(GL_RENDER_MODE) != GL_RENDER)
        throw std::runtime_error("it is drawn for selection or feedback");
    if (!walker.lists().onlyDraws(draw)) throw std::runtime_error("it may change state as it draws");
    walker.player().contexts().use(draw.context());  // Another may have compiled the lists that it calls.
    interrupt(walker, draw);
    memory_.emplace(walker.player(), draw.context(), bindings);
    const auto enabled = [](GLenum capability) { return bool(DRIVER(glIsEnabled)(capability)); };
    const auto has = [&](Role role) { return std::ranges::count(bindings, role, &Binding::role) > 0; };
    twin_ = programWithoutDiscard(twins);
    applies_ = {enabled(GL_CULL_FACE),
                enabled(GL_SCISSOR_TEST),
                twin_ || (features().fixedFunction && enabled(GL_FRAGMENT_PROGRAM_ARB)),
                features().fixedFunction && enabled(GL_ALPHA_TEST),
                enabled(GL_STENCIL_TEST) && has(Role::StencilTarget),
                enabled(GL_DEPTH_TEST) && has(Role::DepthTarget)};
}

void Rehearsal::skipTestsFrom(Verdict test, StateChanges& changes) const {
    for (const auto& [which, capability] : {std::pair{Verdict::Cull, GL_CULL_FACE},
                                            {Verdict::Discard, GL_FRAGMENT_PROGRAM_ARB},
                                            {Verdict::Alpha, GL_ALPHA_TEST}})
        if (which >= test && applies(which)) changes.enable(capability, false);
    // A test that lacks its buffer passes all, but a rehearsal's target may have one.
    if (test <= Verdict::Stencil || !applies(Verdict::Stencil)) changes.enable(GL_STENCIL_TEST, false);
    if (test <= Verdict::Depth || !applies(Verdict::Depth)) changes.enable(GL_DEPTH_TEST, false);
    if (twin_ && test <= Verdict::Discard) useTwin(changes, programOf(features(), Stage::Fragment), twin_);
}

void Rehearsal::run(const std::function<void()>& issue) {
    if (features().fixedFunction) DRIVER(glPushAttrib)(GL_CURRENT_BIT | GL_LIGHTING_BIT);
    issue();
    if (features().fixedFunction) DRIVER(glPopAttrib)();
    memory_->restore();
}

}  // namespace gpuscope::replay
