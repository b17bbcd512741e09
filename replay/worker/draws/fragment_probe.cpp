#include "replay/worker/draws/fragment_probe.h"

#include <fmt/core.h>

#include "replay/worker/draws/pixel_reader.h"
#include "replay/worker/draws/twin_program.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

constexpr size_t kMostFragments = 256;

Verdict next(Verdict test) { return Verdict(int(test) + 1); }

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

bool scissorRejects(GLint x, GLint y) {
    GLint box[4] = {};
    DRIVER(glGetIntegerv)(GL_SCISSOR_BOX, box);
    return DRIVER(glIsEnabled)(GL_SCISSOR_TEST) &&
           (x < box[0] || y < box[1] || x >= int64_t{box[0]} + box[2] || y >= int64_t{box[1]} + box[3]);
}

GLuint FragmentProbe::programWithoutDiscard() {
    const GLuint program = glInteger(GL_CURRENT_PROGRAM);
    if (!program) return 0;
    std::vector<ShaderSource> sources = context_->group->programs.sources(program);
    bool discards = false;
    std::string key;
    for (ShaderSource& source : sources) {
        discards |= source.stage == Stage::Fragment && removeDiscards(source.text);
        key += source.text;
    }
    if (!discards) return 0;
    for (const api::GlActiveVariable& attribute : api::glActiveAttributes(program))
        key += fmt::format(" {} {}", attribute.name, attribute.location);
    const auto [entry, isNew] = twins_.try_emplace(key);
    return isNew ? entry->second = linkTwin(program, sources) : entry->second;
}

void FragmentProbe::noteTests() {
    const auto enabled = [](GLenum capability) { return bool(DRIVER(glIsEnabled)(capability)); };
    twin_ = programWithoutDiscard();
    applies_ = {enabled(GL_CULL_FACE),
                scissorRejects(x_, y_),
                twin_ || (features().fixedFunction && enabled(GL_FRAGMENT_PROGRAM_ARB)),
                features().fixedFunction && enabled(GL_ALPHA_TEST),
                enabled(GL_STENCIL_TEST),
                enabled(GL_DEPTH_TEST)};
}

// Binds it.
void FragmentProbe::prepare(Scratch& scratch, GLenum colorFormat, GLint slot, GLenum depthFormat, GLint samples) {
    const std::array wanted{GLint(colorFormat), slot, GLint(depthFormat), samples};
    if (scratch.made == wanted) return DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, scratch.framebuffer);
    DRIVER(glDeleteFramebuffers)(1, &scratch.framebuffer);
    DRIVER(glDeleteRenderbuffers)(2, scratch.renderbuffers);
    DRIVER(glGenFramebuffers)(1, &scratch.framebuffer);
    DRIVER(glGenRenderbuffers)(2, scratch.renderbuffers);
    scratch.made = wanted;
    DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, scratch.framebuffer);
    const GLint bound = glInteger(GL_RENDERBUFFER_BINDING);
    const auto attach = [&](GLuint name, GLenum format, GLenum attachment) {
        DRIVER(glBindRenderbuffer)(GL_RENDERBUFFER, name);
        DRIVER(glRenderbufferStorageMultisample)(GL_RENDERBUFFER, samples, format, x_ + 1, y_ + 1);
        DRIVER(glFramebufferRenderbuffer)(GL_DRAW_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
    };
    if (colorFormat) attach(scratch.renderbuffers[0], colorFormat, GL_COLOR_ATTACHMENT0 + slot);
    const bool both = depthFormat == GL_DEPTH24_STENCIL8 || depthFormat == GL_DEPTH32F_STENCIL8;
    attach(scratch.renderbuffers[1], depthFormat,
           both                               ? GL_DEPTH_STENCIL_ATTACHMENT
           : depthFormat == GL_STENCIL_INDEX8 ? GL_STENCIL_ATTACHMENT
                                              : GL_DEPTH_ATTACHMENT);
    DRIVER(glBindRenderbuffer)(GL_RENDERBUFFER, bound);
    std::vector<GLenum> buffers(slot + 1, GL_NONE);
    if (colorFormat) buffers[slot] = GL_COLOR_ATTACHMENT0 + slot;
    DRIVER(glDrawBuffers)(slot + 1, buffers.data());
}

// Sets `writes_` when the pixel could be saved.
void FragmentProbe::copyDepthAndStencil(bool save) {
    const GLuint target = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
    StateChanges changes(features());
    changes.bindFramebuffers(save ? target : saved_.framebuffer, target);
    if (save) {
        const GLenum format = depthStencilFormat(features());
        // ES cannot blit to a multisampled target.
        if (!format || (features().es && glInteger(GL_SAMPLES))) return;
        prepare(saved_, 0, 0, format, glInteger(GL_SAMPLES));
    }
    DRIVER(glGetError)();
    DRIVER(glBlitFramebuffer)(x_, y_, x_ + 1, y_ + 1, x_, y_, x_ + 1, y_ + 1,
                              GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GL_NEAREST);
    if (save) writes_ = DRIVER(glGetError)() == GL_NO_ERROR;
}

GLuint FragmentProbe::rehearse(uint32_t parts) {
    if (!parts) return 0;
    const GLenum target = features().es ? GL_ANY_SAMPLES_PASSED : GL_SAMPLES_PASSED;
    GLuint query = 0, samples = 0;
    DRIVER(glGenQueries)(1, &query);
    DRIVER(glBeginQuery)(target, query);
    draw_->rehearse(player_, features(), parts_, parts);
    DRIVER(glEndQuery)(target);
    DRIVER(glGetQueryObjectuiv)(query, GL_QUERY_RESULT, &samples);
    DRIVER(glDeleteQueries)(1, &query);
    return samples;
}

GLuint FragmentProbe::samplesReaching(Verdict test, uint32_t parts) {
    if (!parts || (test > Verdict::Scissor && applies(Verdict::Scissor))) return 0;
    while (test > Verdict::Cull && !applies(Verdict(int(test) - 1))) test = Verdict(int(test) - 1);
    if (const auto known = counts_.find({test, parts}); known != counts_.end()) return known->second;
    StateChanges changes(features());
    changes.writeColor(false);
    if (!writes_) changes.writeDepth(false);
    if (!writes_) changes.keepStencil();
    for (const auto& [which, capability] : {std::pair{Verdict::Cull, GL_CULL_FACE},
                                            {Verdict::Discard, GL_FRAGMENT_PROGRAM_ARB},
                                            {Verdict::Alpha, GL_ALPHA_TEST},
                                            {Verdict::Stencil, GL_STENCIL_TEST},
                                            {Verdict::Depth, GL_DEPTH_TEST}})
        if (which >= test && applies(which)) changes.enable(capability, false);
    if (twin_ && test <= Verdict::Discard) {
        const GLuint original = glInteger(GL_CURRENT_PROGRAM);
        changes.atEnd([original] { DRIVER(glUseProgram)(original); });
        useTwin(features(), original, twin_);
    }
    const GLuint samples = rehearse(parts);
    if (writes_ && test > Verdict::Stencil) copyDepthAndStencil(false);
    return counts_[{test, parts}] = samples;
}

void FragmentProbe::findParts(Verdict test, uint32_t from, uint32_t to, std::vector<uint32_t>& found) {
    if (found.size() > kMostFragments || samplesReaching(test, to) <= samplesReaching(test, from)) return;
    if (to - from == 1) return found.push_back(from);
    findParts(test, from, from + (to - from) / 2, found);
    findParts(test, from + (to - from) / 2, to, found);
}

Verdict FragmentProbe::judge(uint32_t from, uint32_t to) {
    const auto reaches = [&](Verdict test) { return samplesReaching(test, to) > samplesReaching(test, from); };
    if (reaches(Verdict::Passed)) return Verdict::Passed;
    Verdict test = Verdict::Cull;
    while (reaches(next(test))) test = next(test);
    return test;
}

// Draws up to that part into a target of full precision, where each fragment replaces the one before.
PixelValue FragmentProbe::outputOf(uint32_t part, int slot) {
    std::vector<Binding> targets;
    {
        const GLuint target = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
        // A multisampled target may be touched by a primitive that misses the pixel's centre.
        const bool mayMiss = glInteger(GL_SAMPLES) > 0 && !features().es;
        StateChanges changes(features());
        changes.bindFramebuffers(target, target);
        prepare(output_, slot < 0 ? 0 : wideColorFormat(features(), glInteger(GL_DRAW_BUFFER0 + slot)),
                std::max(slot, 0), GL_DEPTH_COMPONENT32F, 0);
        changes.writeColor(true);
        changes.writeDepth(true);
        changes.disableBlending();
        changes.enable(GL_DEPTH_TEST, true);
        changes.enable(GL_ALPHA_TEST, false);
        changes.atEnd([was = glInteger(GL_DEPTH_FUNC)] { DRIVER(glDepthFunc)(was); });
        DRIVER(glDepthFunc)(GL_ALWAYS);
        if (const GLuint earlier = mayMiss ? rehearse(part) : 0; rehearse(part + 1) <= earlier) return {};
    }
    for (const int i : {0, 1}) {
        if (i == 0 && slot < 0) continue;
        const uint64_t name = context_->names(api::Meaning::Renderbuffer).recorded(output_.renderbuffers[i]);
        targets.push_back({.role = i ? Role::DepthTarget : Role::ColorTarget,
                           .resource = {.id = fmt::format("renderbuffer:{}", name)}});
    }
    PixelValue output = readPixel(player_.contexts(), *context_, targets, x_, y_);
    player_.contexts().use(id_);
    return output;
}

void FragmentProbe::examine(const HeldEvent& draw, int slot, PixelChange& change) {
    context_ = player_.contexts().use(id_);
    draw_ = &draw;
    parts_ = draw.parts(features());
    writes_ = false;
    counts_.clear();
    noteTests();
    StateChanges changes(features());
    changes.scissorTo(x_, y_);
    changes.unbindQueryBuffer();
    if (!samplesReaching(Verdict::Cull, parts_.count)) return;

    // ES only says whether any sample passed, which finds the first part that got furthest and no other.
    const Verdict furthest = features().es ? judge(0, parts_.count) : Verdict::Cull;
    std::vector<uint32_t> found;
    findParts(furthest, 0, parts_.count, found);
    if (found.size() > kMostFragments) {
        found.pop_back();
        change.note = fmt::format("only the first {} fragments are listed", kMostFragments);
    }
    // A fragment is tested against what earlier ones of the same draw have left.
    if (found.size() > 1 && (applies(Verdict::Stencil) || applies(Verdict::Depth))) copyDepthAndStencil(true);
    for (const uint32_t part : found) {
        const Verdict verdict = features().es ? furthest : judge(part, part + 1);
        change.fragments.push_back(
            {parts_.kind, part, verdict, verdict > Verdict::Discard ? outputOf(part, slot) : PixelValue{}});
    }
}

}  // namespace gpuscope::replay
