#include "inspect/capturing/needed_calls.h"

#include <array>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "api/gl.h"

namespace gpuscope::inspect {
namespace {

using api::EventKind;
using api::Fn;
using replay::RecordedCall;

constexpr uint64_t kNone = UINT64_MAX;

// The settings that choose what other settings apply to.
enum Selector : uint8_t { kProgram, kTextureUnit, kVertexArray, kArrayBuffer, kSelectors };

struct Setter {
    Fn family;  // Calls of one family with equal keys overwrite each other.
    uint64_t key = 0;
    std::optional<Selector> within;
    std::optional<Selector> selects;
};

bool isImmediateAttribute(const api::Function& function) {
    const std::string_view name = function.name;
    return name.starts_with("glColor3") || name.starts_with("glColor4") || name.starts_with("glNormal3") ||
           (name.starts_with("glTexCoord") && std::isdigit(name[10]));
}

std::optional<Setter> setterOf(const RecordedCall& call) {
    const Fn id = call.canonical();
    switch (id) {
    case Fn::glUseProgram: return Setter{.family = id, .selects = kProgram};
    case Fn::glActiveTexture: return Setter{.family = id, .selects = kTextureUnit};
    case Fn::glBindVertexArray: return Setter{.family = id, .selects = kVertexArray};
    case Fn::glBindBuffer:
        return call.at(0) == GL_ARRAY_BUFFER ? Setter{id, call.at(0), {}, kArrayBuffer}
                                             : Setter{id, call.at(0), kVertexArray};
    case Fn::glBindTexture: return Setter{id, call.at(0), kTextureUnit};
    case Fn::glEnable:
    case Fn::glDisable:
        if (call.at(0) == GL_COLOR_MATERIAL) return std::nullopt;  // It makes glColor set the material too.
        return Setter{Fn::glEnable, call.at(0), kTextureUnit};
    case Fn::glEnableVertexAttribArray:
    case Fn::glDisableVertexAttribArray: return Setter{Fn::glEnableVertexAttribArray, call.at(0), kVertexArray};
    case Fn::glVertexAttribPointer: return Setter{id, call.at(0), kVertexArray};
    case Fn::glBlendFunc:
    case Fn::glBlendFuncSeparate:
    case Fn::glClearColor:
    case Fn::glClearDepth:
    case Fn::glClearDepthf:
    case Fn::glColorMask:
    case Fn::glCullFace:
    case Fn::glDepthFunc:
    case Fn::glDepthMask:
    case Fn::glScissor:
    case Fn::glViewport: return Setter{id};
    default: break;
    }
    if (call.function->arity && call.function->first[0].meaning == api::Meaning::UniformLocation)
        return Setter{id, call.named("count") << 32 | call.at<uint32_t>(0), kProgram};
    return isImmediateAttribute(*call.function) ? std::optional(Setter{id}) : std::nullopt;
}

bool writesToBuffer(const RecordedCall& call) {
    for (size_t index = 0; index < call.function->arity; ++index) {
        const api::Parameter& parameter = call.function->first[index];
        if (parameter.passing == api::Passing::Out && parameter.extent > api::Extent::ByName &&
            !call.record.attachment(index))
            return true;
    }
    return false;
}

bool onlyReads(const RecordedCall& call) {
    switch (call.canonical()) {
    case Fn::gpuscopeFrame:
    case Fn::gpuscopeObserved: return true;
    case Fn::glReadPixels:
    case Fn::glReadnPixels: return !writesToBuffer(call);
    default:
        return call.function->event == EventKind::Swap ||
               (call.function->api == api::Api::Gl && call.function->has(api::kQuery) && !writesToBuffer(call));
    }
}

bool copiesFromFramebuffer(const RecordedCall& call) {
    if (call.function->event != EventKind::Copy && call.function->event != EventKind::ReadBack) return false;
    return !onlyReads(call) && (call.function->indexOf("x") >= 0 || call.function->indexOf("srcX0") >= 0 ||
                                call.canonical() == Fn::glAccum);
}

struct Context {
    struct Selection {
        uint64_t value = kNone, call = kNone;
    };

    std::array<Selection, kSelectors> selections;
    bool drawsToWindow = true;
    bool mayStore = false;  // Its shaders may write images or buffers.
    int listeners = 0;      // Queries, transform feedback and display lists that are open.
    bool droppingPrimitive = false;
    std::vector<uint64_t> openGroups;

    void follow(const RecordedCall& call) {
        const std::string_view name = api::function(call.canonical()).name;
        if (call.canonical() == Fn::glBindFramebuffer && call.at(0) != GL_READ_FRAMEBUFFER)
            drawsToWindow = call.at(1) == 0;
        if (name.starts_with("glBeginQuery") || name.starts_with("glBeginTransformFeedback") || name == "glNewList")
            ++listeners;
        if (name.starts_with("glEndQuery") || name.starts_with("glEndTransformFeedback") || name == "glEndList")
            listeners -= listeners > 0;
        mayStore |= name.starts_with("glBindImageTexture") || name.starts_with("glMakeImageHandleResident") ||
                    name == "glRenderMode" ||
                    (name.starts_with("glBindBuffer") &&
                     (call.at(0) == GL_SHADER_STORAGE_BUFFER || call.at(0) == GL_ATOMIC_COUNTER_BUFFER));
    }
};

class Analysis {
public:
    explicit Analysis(uint64_t calls) : needed_(calls) {}

    void add(const RecordedCall& call, uint32_t process, bool windowIsRead) {
        const uint64_t contextKey = uint64_t(process) << 32 | call.record.header().context;
        Context& context = contexts_[contextKey];
        if (call.canonical() == Fn::gpuscopeClientArray) return vertices_.push_back(call.number);
        if (onlyReads(call)) return;
        if (call.canonical() == Fn::glPushDebugGroup) return context.openGroups.push_back(call.number);
        if (call.canonical() == Fn::glPopDebugGroup && !context.openGroups.empty())
            return context.openGroups.pop_back();
        const bool unseen = context.drawsToWindow && !context.mayStore && !context.listeners && !windowIsRead;
        if (call.canonical() == Fn::glBegin) context.droppingPrimitive = unseen;
        if (call.function->api == api::Api::Gl && isDroppedDrawing(call, context, unseen)) return vertices_.clear();
        if (const std::optional<Setter> setter = context.listeners ? std::nullopt : setterOf(call))
            return set(call, contextKey, context, *setter);
        needed_[call.number] = true;
        if (call.canonical() == Fn::glFlush || call.canonical() == Fn::glFinish) return;
        context.follow(call);
        if (call.function->has(api::kCreates)) bound_.clear();  // Names may be given out again.
        keepPending();
    }

    std::vector<bool> finish() {
        keepPending();
        for (const auto& [key, context] : contexts_)
            for (const uint64_t call : context.openGroups) needed_[call] = true;
        return std::move(needed_);
    }

private:
    using Key = std::tuple<uint64_t, Fn, uint64_t, uint64_t>;

    static bool isDroppedDrawing(const RecordedCall& call, Context& context, bool unseen) {
        const Fn id = call.canonical();
        if (id == Fn::glEnd) return std::exchange(context.droppingPrimitive, false);
        // Outside glBegin a vertex does nothing, and the other calls of a primitive are as legal there as inside.
        if (context.droppingPrimitive)
            return id == Fn::glBegin || std::string_view(call.function->name).starts_with("glVertex3") ||
                   std::string_view(call.function->name).starts_with("glVertex2");
        const bool draws = call.function->event == EventKind::Draw &&
                           (call.function->indexOf("count") >= 0 || call.function->indexOf("indirect") >= 0);
        return unseen && (draws || (id == Fn::glClear && !(call.at(0) & GL_ACCUM_BUFFER_BIT)));
    }

    void set(const RecordedCall& call, uint64_t contextKey, Context& context, const Setter& setter) {
        const uint64_t last = call.at(call.function->arity - 1);
        const Context::Selection within = setter.within ? context.selections[*setter.within] : Context::Selection{};
        const uint64_t buffer =
            setter.family == Fn::glVertexAttribPointer ? context.selections[kArrayBuffer].call : kNone;
        pending_[{contextKey, setter.family, setter.key, within.value}] = {call.number, within.call, buffer};
        if (setter.selects) context.selections[*setter.selects] = {last, call.number};
        // The first binding of a name creates its object.
        const bool binds = setter.family == Fn::glBindTexture || setter.family == Fn::glBindBuffer ||
                           setter.family == Fn::glBindVertexArray;
        if (binds && bound_.insert({contextKey, setter.family, last, 0}).second) keepPending();
    }

    // A call that is kept may use any setting, and may change what is selected.
    void keepPending() {
        for (const uint64_t call : vertices_) needed_[call] = true;
        vertices_.clear();
        for (const auto& [key, calls] : pending_) {
            contexts_[std::get<0>(key)].selections = {};
            for (const uint64_t call : calls)
                if (call != kNone) needed_[call] = true;
        }
        pending_.clear();
    }

    std::vector<bool> needed_;
    std::map<uint64_t, Context> contexts_;
    std::map<Key, std::array<uint64_t, 3>> pending_;  // The newest call for each setting, and those that it relies on.
    std::set<Key> bound_;
    std::vector<uint64_t> vertices_;
};

}  // namespace

std::vector<bool> findNeededCalls(replay::CallReader& reader, uint64_t end) {
    const auto forEachCall = [&](auto visit) {
        reader.seek(0);
        uint64_t frame = 0;
        for (auto call = reader.next(); call && call->number < end; call = reader.next()) {
            if (!call->function)
                throw std::runtime_error("the capture has calls that this build of gpuscope does not know");
            visit(*call, frame);
            frame += call->function->event == EventKind::Swap;
        }
    };
    std::set<uint64_t> copyingFrames;
    bool isInList = false, anyListCopies = false;
    forEachCall([&](const RecordedCall& call, uint64_t frame) {
        const Fn id = call.canonical();
        if (id == Fn::glNewList || id == Fn::glEndList) isInList = id == Fn::glNewList;
        anyListCopies |= isInList && copiesFromFramebuffer(call);
        if (copiesFromFramebuffer(call) || (anyListCopies && (id == Fn::glCallList || id == Fn::glCallLists)))
            copyingFrames.insert(frame);
    });
    Analysis analysis(end);
    forEachCall([&](const RecordedCall& call, uint64_t frame) {
        analysis.add(call, reader.processOf(call), copyingFrames.contains(frame));
    });
    return analysis.finish();
}

}  // namespace gpuscope::inspect
