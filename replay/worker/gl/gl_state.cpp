#include "replay/worker/gl/gl_state.h"

#include <algorithm>
#include <stdexcept>

#include "replay/worker/gl/gl_contents.h"
#include "replay/worker/gl/gl_settings.h"
#include "replay/worker/gl/gl_uniforms.h"

namespace gpuscope::replay {
namespace {

using api::EventKind;
using api::glInteger;

constexpr GLbitfield kAllBuffers = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;

void addAssemblyProgram(EventState& state, Stage stage, GLenum target) {
    if (!DRIVER(glIsEnabled)(target)) return;
    GLint length = 0;
    DRIVER(glGetProgramivARB)(target, GL_PROGRAM_LENGTH_ARB, &length);
    std::string text(length + 1, '\0');
    DRIVER(glGetProgramStringARB)(target, GL_PROGRAM_STRING_ARB, text.data());
    state.shaders.push_back({stage, "ARB assembly", text.c_str()});
}

void addShaders(GlContext& context, bool compute, GlBindings& bindings, EventState& state, bool whole) {
    std::vector<GLuint> seen;
    for (auto stage = compute ? Stage::Compute : Stage::Vertex; stage <= (compute ? Stage::Compute : Stage::Fragment);
         stage = Stage(int(stage) + 1)) {
        const GLuint program = programOf(context.features, stage);
        if (!program) continue;
        if (whole)
            std::ranges::copy_if(context.group->programs.sources(program), std::back_inserter(state.shaders),
                                 [&](const ShaderSource& source) { return source.stage == stage; });
        if (std::ranges::count(seen, program)) continue;
        seen.push_back(program);
        addProgramInterface(context.features, program, bindings, whole ? &state.variables : nullptr);
    }
    if (compute || !context.features.fixedFunction || programOf(context.features, Stage::Fragment)) return;
    bindings.addFixedFunctionTextures();
    addAssemblyProgram(state, Stage::Vertex, GL_VERTEX_PROGRAM_ARB);
    addAssemblyProgram(state, Stage::Fragment, GL_FRAGMENT_PROGRAM_ARB);
}

void addDrawBindings(GlContext& context, const RecordedCall& call, GlBindings& bindings) {
    if (call.function->indexOf("count") >= 0 || call.function->indexOf("indirect") >= 0)
        bindings.addVertexInputs(call, programOf(context.features, Stage::Vertex));
    if (glInteger(GL_TRANSFORM_FEEDBACK_ACTIVE) && !glInteger(GL_TRANSFORM_FEEDBACK_PAUSED))
        for (GLint i = 0; i < glInteger(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS); ++i)
            bindings.addIndexedBuffer(Role::TransformFeedback, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
                                      GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE, i, {});
    bindings.addDrawTargets(kAllBuffers, false);
}

// Which of a framebuffer's buffers a call means, from whichever argument says so.
GLbitfield buffersOf(const RecordedCall& call) {
    if (call.function->indexOf("mask") >= 0) return call.named<GLbitfield>("mask");
    switch (call.named<GLenum>("format", call.named<GLenum>("buffer", call.named<GLenum>("type")))) {
    case GL_DEPTH:
    case GL_DEPTH_COMPONENT: return GL_DEPTH_BUFFER_BIT;
    case GL_STENCIL:
    case GL_STENCIL_INDEX: return GL_STENCIL_BUFFER_BIT;
    case GL_DEPTH_STENCIL: return GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;
    default: return GL_COLOR_BUFFER_BIT;
    }
}

void addTransferBindings(GlContext& context, const RecordedCall& call, GlBindings& bindings) {
    // A call that names its framebuffers is looked at with those bound.
    const GLint draw = glInteger(GL_DRAW_FRAMEBUFFER_BINDING), read = glInteger(GL_READ_FRAMEBUFFER_BINDING);
    const bool named = call.function->first[0].meaning == api::Meaning::Framebuffer;
    const auto framebuffer = [&](std::string_view name) {
        return context.names(api::Meaning::Framebuffer).actual(call.named(name, call.at(0)));
    };
    if (named) DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, framebuffer("drawFramebuffer"));
    if (named) DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer("readFramebuffer"));
    const bool blit = call.function->indexOf("srcX0") >= 0 || call.canonical() == api::Fn::glCopyPixels;
    if (blit || call.function->indexOf("x") >= 0) bindings.addReadSource(buffersOf(call));
    if (blit || call.canonical() == api::Fn::glClear || call.function->indexOf("drawbuffer") >= 0)
        bindings.addDrawTargets(buffersOf(call), true);
    else
        bindings.addOperands(call);
    if (named) DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, draw);
    if (named) DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, read);
}

void addBlockValues(GlContext& context, EventState& state) {
    for (const Binding& binding : state.bindings) {
        if (binding.role != Role::UniformBlock) continue;
        constexpr uint64_t kLargestBlock = 1 << 20;
        const std::vector<std::byte> block =
            readGlBuffer(context, binding.resource, binding.offset, binding.size ? binding.size : kLargestBlock);
        for (Variable& variable : state.variables)
            if (variable.block == binding.name && variable.value.empty()) takeValueFromBlock(variable, block);
    }
}

}  // namespace

EventState glEventState(GlPlayer& player, const RecordedCall& call, bool whole) {
    EventState state;
    GlContext* context = player.contexts().use(call.record.header().context);
    if (!context) return state;
    GlBindings bindings(*context, state.bindings);
    const EventKind kind = call.function->event;
    if (kind == EventKind::Draw || kind == EventKind::Dispatch) {
        addShaders(*context, kind == EventKind::Dispatch, bindings, state, whole);
        if (call.function->indexOf("indirect") >= 0)
            bindings.add(Role::Indirect, api::Meaning::Buffer,
                         glInteger(kind == EventKind::Draw ? GL_DRAW_INDIRECT_BUFFER_BINDING
                                                           : GL_DISPATCH_INDIRECT_BUFFER_BINDING));
        if (kind == EventKind::Draw) addDrawBindings(*context, call, bindings);
    } else if (kind == EventKind::Swap) {
        bindings.addWindow(Role::Source);
    } else {
        addTransferBindings(*context, call, bindings);
    }
    if (whole && (kind == EventKind::Draw || call.canonical() == api::Fn::glClear))
        state.settings = glPipelineSettings(context->features.fixedFunction);
    // Asking for what this context lacks has raised errors, which are not the program's.
    DRIVER(glGetError)();
    if (!whole) return state;

    player.contexts().useInspector(*context);
    for (Binding& binding : state.bindings) binding.resource = describeGlResource(*context, binding.resource.id);
    addBlockValues(*context, state);
    return state;
}

}  // namespace gpuscope::replay
