#include "capture/guest/gl/hooks.h"

#include "api/gl.h"
#include "api/gl_program.h"
#include "capture/guest/gl/client_arrays.h"
#include "capture/guest/gl/mappings.h"
#include "capture/guest/gl/presentation.h"
#include "capture/guest/gl/window_system.h"

namespace gpuscope::capture {
namespace {

using api::EventKind;

// Of the events that are no draws. The others run at once (OpenGL 4.6 compatibility profile, section 21.4.1).
bool goesIntoLists(const Call& call) {
    const std::string_view name = api::function(call.canonical()).name;
    for (const char* prefix : {"glTex", "glCompressedTex", "glCopyTex"})
        if (name.starts_with(prefix)) return name.find("Texture") == name.npos;
    for (const char* prefix :
         {"glClearBufferf", "glClearBufferi", "glClearBufferu", "glAccum", "glCopyPixels", "glBlitFramebuffer"})
        if (name.starts_with(prefix)) return true;
    return call.canonical() == Fn::glClear;
}

[[gnu::noinline]] void beforeWork(Call& call, GlContext& context) {
    if (call.function->event != EventKind::Swap) recordPersistentWrites(context);
    context.fenceAfterAllWork = 0;
    if (context.compileOnly && goesIntoLists(call)) call.flag(api::kNoEvent);
    if (call.function->event != EventKind::Draw) return;
    if (context.usesClientArrays) recordClientArrays(call, context);
    if (context.compileOnly || (context.insideBegin && call.canonical() != Fn::glEnd)) call.flag(api::kNoEvent);
}

[[gnu::noinline]] void beginPrimitive(const Call& call, GlContext& context) {
    if (context.insideBegin || call.at<GLenum>(0) > GL_PATCHES || !context.features.fixedFunction) return;
    recordPersistentWrites(context);
    context.arraysAtBegin.clear();
    if (context.usesClientArrays) context.arraysAtBegin = enabledClientArrays(context.features);
    context.insideBegin = true;
}

[[gnu::noinline]] void recordLayout(const GlContext& context, GLuint program) {
    if (!DRIVER(glIsProgram)(program) || !api::glProgramInteger(program, GL_LINK_STATUS)) return;
    recordOwn(Fn::gpuscopeProgramLayout, program,
              api::layoutText(api::glProgramLayout(context.features, program)).c_str());
}

void beforeQueryable(Call& call, GlContext& context) {
    switch (call.canonical()) {
    case Fn::glBegin: return beginPrimitive(call, context);
    case Fn::glMapBuffer:
    case Fn::glMapBufferRange:
    case Fn::glMapNamedBuffer:
    case Fn::glMapNamedBufferRange: return beforeMap(call);
    case Fn::glUnmapBuffer:
    case Fn::glUnmapNamedBuffer: return beforeUnmap(call, context);
    case Fn::glFlushMappedBufferRange:
    case Fn::glFlushMappedNamedBufferRange: return beforeFlushMapped(call, context);
    case Fn::glBufferData:
    case Fn::glBufferStorage:
    case Fn::glNamedBufferData:
    case Fn::glNamedBufferStorage: return beforeNewStorage(call, context);
    case Fn::glBindBuffer:
        if (call.at(0) == GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD) context.pinnedBinding = call.at<GLuint>(1);
        return;
    case Fn::glDeleteBuffers: return beforeDeleteBuffers(call, context);
    case Fn::glViewport: return checkSurfaceSize(context, call.at<int>(2), call.at<int>(3));
    default: return;
    }
}

void afterQueryable(const Call& call, GlContext& context) {
    switch (call.canonical()) {
    case Fn::glNewList:
    case Fn::glEndList:
        if (context.features.fixedFunction && !context.features.es)
            context.compileOnly = api::glInteger(GL_LIST_INDEX) && api::glInteger(GL_LIST_MODE) == GL_COMPILE;
        context.insideBegin = false;
        return;
    case Fn::glMapBuffer:
    case Fn::glMapBufferRange:
    case Fn::glMapNamedBuffer:
    case Fn::glMapNamedBufferRange: return afterMap(call, context);
    case Fn::glLinkProgram:
    case Fn::glProgramBinary: return recordLayout(context, call.at<GLuint>(0));
    case Fn::glCreateShaderProgramv: return recordLayout(context, call.result<GLuint>());
    case Fn::glFenceSync: context.fenceAfterAllWork = call.result(); return;
    case Fn::glClientWaitSync:
        if (call.at(0) == context.fenceAfterAllWork &&
            (call.result() == GL_ALREADY_SIGNALED || call.result() == GL_CONDITION_SATISFIED))
            recordPersistentReads(context);
        return;
    case Fn::glFinish: return recordPersistentReads(context);
    default: return;
    }
}

}  // namespace

void beforeGlCall(Call& call) {
    const api::Function& function = *call.function;
    GlContext* context = thisThread.context;
    if (context && function.event != EventKind::None) beforeWork(call, *context);
    if (function.api != api::Api::Gl) return beforeWindowSystemCall(call);
    if (!context) return call.flag(api::kNoEvent);
    if (call.canonical() == Fn::glEnd)
        context->insideBegin = false;
    else if (call.canonical() == Fn::glArrayElement && context->usesClientArrays)
        recordClientArrays(call, *context);
    else if (queryableContext())
        beforeQueryable(call, *context);
}

void afterGlCall(const Call& call) {
    if (call.function->api != api::Api::Gl) return afterWindowSystemCall(call);
    if (GlContext* context = queryableContext()) afterQueryable(call, *context);
}

}  // namespace gpuscope::capture
