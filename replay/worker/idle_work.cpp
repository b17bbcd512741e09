#include "replay/worker/idle_work.h"

#include <algorithm>

#include "api/gl.h"

namespace gpuscope::replay {
namespace {

using api::EventKind;
using api::Fn;

// The ways by which what is drawn can reach a buffer. An image may be a buffer's.
bool opensWayToBuffer(const RecordedCall& call) {
    switch (call.canonical()) {
    case Fn::glBeginTransformFeedback:
    case Fn::glBindImageTexture:
    case Fn::glBindImageTextureEXT:
    case Fn::glBindImageTextures:
    case Fn::glMakeImageHandleResidentARB:
    case Fn::glGetQueryBufferObjectiv:
    case Fn::glGetQueryBufferObjectuiv:
    case Fn::glGetQueryBufferObjecti64v:
    case Fn::glGetQueryBufferObjectui64v: return true;
    case Fn::glBindBuffer:
    case Fn::glBindBufferBase:
    case Fn::glBindBufferRange:
    case Fn::glBindBuffersBase:
    case Fn::glBindBuffersRange: {
        const auto target = call.at<GLenum>(0);
        return target == GL_SHADER_STORAGE_BUFFER || target == GL_ATOMIC_COUNTER_BUFFER ||
               target == GL_PIXEL_PACK_BUFFER || target == GL_QUERY_BUFFER;
    }
    default: return false;
    }
}

}  // namespace

bool IdleWork::leavesOut(const RecordedCall& call) {
    const api::Function& function = *call.function;
    if (function.api != api::Api::Gl) return false;
    buffersAreWritten_ |= opensWayToBuffer(call);
    // The other draws, such as glEnd and glCallList, change state too.
    const bool drawsArrays =
        function.event == EventKind::Draw && (function.indexOf("count") >= 0 || function.indexOf("indirect") >= 0);
    return drawsArrays || function.event == EventKind::Dispatch || call.canonical() == Fn::glClear;
}

bool IdleWork::mayHaveChanged(const EventState& state) const {
    return buffersAreWritten_ && std::ranges::count(state.bindings, Role::UniformBlock, &Binding::role) > 0;
}

}  // namespace gpuscope::replay
