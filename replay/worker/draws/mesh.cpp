#include "replay/worker/draws/mesh.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "api/enumerants.h"
#include "api/gl_formats.h"
#include "replay/worker/draws/twin_program.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

void requireBelow(uint32_t wanted, uint32_t count, const char* what) {
    if (wanted >= count)
        throw std::runtime_error(fmt::format("there is no {} {}; the event has {}", what, wanted, count));
}

// Leaves the inspector current.
DirectDraw resolveIndirect(GlContexts& contexts, GlContext& context, const api::Arguments& call, uint32_t which,
                           Mesh& mesh) {
    const auto type = call.named<GLenum>("type");
    const bool counted = call.function->indexOf("maxdrawcount") >= 0;
    const GLuint commands = glInteger(GL_DRAW_INDIRECT_BUFFER_BINDING);
    const GLuint parameters = counted ? glInteger(GL_PARAMETER_BUFFER_BINDING) : 0;
    contexts.useInspector(context);
    mesh.subDraws =
        std::max(call.named<GLint>(counted ? "maxdrawcount" : "drawcount", call.named<GLint>("primcount", 1)), 0);
    if (uint32_t count = 0;
        parameters && readVertexData(parameters, call.named("drawcount"), std::as_writable_bytes(std::span(&count, 1))))
        mesh.subDraws = std::min(mesh.subDraws, count);
    requireBelow(which, mesh.subDraws, "draw");
    GLint words[5] = {};
    const auto command = std::as_writable_bytes(std::span(words, type ? 5 : 4));
    const uint64_t stride = call.named("stride") ? call.named("stride") : command.size();
    if (!readVertexData(commands, call.named("indirect") + which * stride, command))
        throw std::runtime_error("the draw's indirect command cannot be read");
    return {call.named<GLenum>("mode"),
            type,
            words[0],
            words[1],
            words[type ? 3 : 2],
            GLuint(words[type ? 4 : 3]),
            GLuint(words[2]) * api::glTypeBytes(type)};
}

DirectDraw resolveDirect(const api::Arguments& call, uint32_t which, Mesh& mesh) {
    const bool multi = std::string_view(call.function->name).starts_with("glMulti");
    const auto repeats =
        call.named<GLint>("instancecount", call.named<GLint>("drawcount", call.named<GLint>("primcount", 1)));
    mesh.subDraws = multi ? std::max(repeats, 0) : 1;
    requireBelow(which, mesh.subDraws, "draw");
    const auto value = [&]<class T>(const char* name, T) {
        return !multi ? call.named<T>(name) : call.named(name) ? call.named<const T*>(name)[which] : T{};
    };
    return {call.named<GLenum>("mode"),
            call.named<GLenum>("type"),
            value("count", GLint{}),
            multi ? 1 : repeats,
            value("first", GLint{}) + value("basevertex", GLint{}),
            call.named<GLuint>("baseinstance"),
            value("indices", uint64_t{})};
}

void issue(const DirectDraw& draw, uint32_t instances) {
    if (draw.indexType)
        DRIVER(glDrawElementsInstancedBaseVertexBaseInstance)(draw.mode, draw.count, draw.indexType,
                                                              api::fromSlot<const void*>(draw.indices),
                                                              GLsizei(instances), draw.first, draw.baseInstance);
    else
        DRIVER(glDrawArraysInstancedBaseInstance)(draw.mode, draw.first, draw.count, GLsizei(instances),
                                                  draw.baseInstance);
}

Mesh examine(GlPlayer& player, uint32_t id, const HeldEvent& event, const MeshRequest& request) {
    const RecordedCall& call = event.calls().front();
    GlContext* context = player.contexts().use(id);
    if (!context) throw std::runtime_error("the event has no GL context");
    if (context->features.fixedFunction && glInteger(GL_LIST_INDEX))
        throw std::runtime_error("the draw is compiled into a display list, whose vertices cannot be listed");
    Mesh mesh;
    const auto mode = call.named<GLenum>("mode");
    const char* modeName = api::enumerantName(api::Api::Gl, mode, api::function(api::Fn::glBegin).first[0].group);
    mesh.inputs.mode = modeName ? modeName : std::to_string(mode);
    if (event.isBlock()) {
        requireBelow(request.subDraw, 1, "draw");
        requireBelow(request.instance, 1, "instance");
        listImmediateInputs(player, event, request, mesh);
        mesh.outputs = captureOutputs(*context, mode, [&](uint32_t) { event.play(player); }, request);
        return mesh;
    }
    const bool indirect = call.function->indexOf("indirect") >= 0;
    if ((!indirect && call.function->indexOf("count") < 0) || call.function->first[0].meaning != api::Meaning::Enum ||
        call.function->first[0].passing != api::Passing::Value)
        throw std::runtime_error(fmt::format("the vertices of {} cannot be listed", call.function->name));
    const api::Arguments& live = player.prepare(call);
    const DirectDraw draw = indirect ? resolveIndirect(player.contexts(), *context, live, request.subDraw, mesh)
                                     : resolveDirect(live, request.subDraw, mesh);
    mesh.instances = std::max(draw.instances, 0);
    requireBelow(request.instance, mesh.instances, "instance");
    player.contexts().use(id);
    listArrayInputs(player, *context, draw, request, mesh);
    player.contexts().use(id);
    mesh.outputs = captureOutputs(*context, mode, std::bind_front(issue, draw), request);
    return mesh;
}

}  // namespace

Mesh meshOf(Player& player, const Request& request) {
    const std::pair<GlPlayer&, uint32_t> home = player.homeOf(request.eventCall);
    HeldEvent event;
    bool complete = false;
    player.playTo(request.end, [&](const RecordedCall& call, GlPlayer& gl, ClPlayer& cl) {
        if (call.function->api == api::Api::Cl) return cl.play(call);
        if (deletesProgram(call)) return;
        if (&gl != &home.first || call.record.header().context != home.second ||
            (!event.isOpen() && call.number != request.eventCall && call.canonical() != api::Fn::glBegin))
            return gl.play(call);
        if (!event.add(call)) return;
        complete = call.number == request.eventCall;
        if (!complete) std::exchange(event, {}).play(gl);
    });
    if (!complete) throw std::runtime_error("the draw cannot be replayed");
    return examine(home.first, home.second, event, request.mesh);
}

}  // namespace gpuscope::replay
