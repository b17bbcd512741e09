#include "replay/worker/draws/display_lists.h"

#include <algorithm>
#include <utility>

namespace gpuscope::replay {
namespace {

using api::Fn;
using api::Scalar;

constexpr int kDeepestNesting = 64;

// OpenGL 2.1, section 5.4.
std::vector<GLuint> namesIn(const api::Arguments& call) {
    if (call.canonical() == Fn::glCallList) return {call.at<GLuint>(0)};
    constexpr Scalar kTypes[] = {Scalar::I8,  Scalar::U8,  Scalar::I16, Scalar::U16,
                                 Scalar::I32, Scalar::U32, Scalar::F32};
    const auto type = call.at<GLenum>(1);
    const auto* at = call.at<const uint8_t*>(2);
    if (!at || type < GL_BYTE || type > GL_4_BYTES) return {};
    std::vector<GLuint> names(std::max(call.at<GLint>(0), 0), api::glInteger(GL_LIST_BASE));
    for (GLuint& name : names) {
        uint64_t offset = 0;
        if (type <= GL_FLOAT) {
            offset = api::loadSlot(kTypes[type - GL_BYTE], at);
            at += api::sizeOf(kTypes[type - GL_BYTE]);
        }
        for (GLenum i = GL_FLOAT; type > GL_FLOAT && i <= type; ++i) offset = offset << 8 | *at++;
        name += type == GL_FLOAT ? GLuint(GLint(api::fromSlot<float>(offset))) : GLuint(offset);
    }
    return names;
}

bool accumulates(const RecordedCall& call) {
    return call.canonical() == Fn::glAccum || (call.canonical() == Fn::glClear && call.at(0) & GL_ACCUM_BUFFER_BIT);
}

}  // namespace

void DisplayLists::addOther(OpenList& open, const RecordedCall& call) {
    if (!std::exchange(open.compilesOthers, true))
        DRIVER(glNewList)(open.list.steps.emplace_back(Step{.others = ++lastName_}).others, open.mode);
    open.list.setsState |= !replay::onlyDraws(*call.function);
    issue(player_, call);
}

void DisplayLists::finish(OpenList& open, GlContext& context) {
    // A block may end in another list.
    for (const RecordedCall& call : open.draw.calls()) addOther(open, call);
    if (open.compilesOthers) DRIVER(glEndList)();
    DRIVER(glNewList)(open.name, GL_COMPILE);
    for (const Step& step : open.list.steps) step.others ? DRIVER(glCallList)(step.others) : step.event.play(player_);
    DRIVER(glEndList)();
    lists_[{context.group.get(), open.name}] = std::move(open.list);
}

bool DisplayLists::take(const RecordedCall& call, uint64_t wanted, const Visit& visit) {
    const uint32_t id = call.record.header().context;
    const auto found = open_.find(id);
    const Fn function = call.canonical();
    if (found == open_.end() && function != Fn::glNewList && function != Fn::glDeleteLists) return false;
    GlContext* context = player_.contexts().use(id);
    if (!context || !context->features.fixedFunction) return false;
    if (function == Fn::glDeleteLists) {
        const uint64_t first = call.at<GLuint>(0), end = first + std::max(call.at<GLint>(1), 0);
        for (auto list = lists_.lower_bound({context->group.get(), first});
             list != lists_.end() && list->first.first == context->group.get() && list->first.second < end;)
            list = lists_.erase(list);
    }
    if (found == open_.end()) {
        if (function != Fn::glNewList || !call.at(0) ||
            (call.at(1) != GL_COMPILE && call.at(1) != GL_COMPILE_AND_EXECUTE))
            return false;
        open_[id] = {call.at<GLuint>(0), call.at<GLenum>(1)};
        return true;
    }
    OpenList& open = found->second;
    const bool startsStep =
        HeldEvent::startsWith(call) && (call.function->event == api::EventKind::Draw || function == Fn::glBegin ||
                                        function == Fn::glClear || function == Fn::glAccum);
    if (function == Fn::glEndList) {
        finish(open, *context);
        open_.erase(found);
    } else if (!open.draw.isOpen() && !startsStep) {
        addOther(open, call);
    } else if (open.draw.add(call)) {
        if (std::exchange(open.compilesOthers, false)) DRIVER(glEndList)();
        HeldEvent& event = open.list.steps.emplace_back(Step{std::exchange(open.draw, {})}).event;
        anyAccumulates_ |= accumulates(call);
        if (open.mode == GL_COMPILE_AND_EXECUTE || call.number == wanted) visit(event);
        // A list of its own would halve the depth to which lists can nest, or hide the call from WindowBuffers.
        if (!callsLists(call) && !accumulates(call)) event.compileAs(player_, ++lastName_);
    }
    return true;
}

std::vector<DisplayLists::List*> DisplayLists::listsCalledBy(const RecordedCall& call) {
    std::vector<List*> called;
    if (const GlContext* context = player_.contexts().use(call.record.header().context))
        for (const GLuint name : namesIn(player_.prepare(call)))
            if (const auto list = lists_.find({context->group.get(), name}); list != lists_.end())
                called.push_back(&list->second);
    return called;
}

void DisplayLists::playSteps(const HeldEvent& event, const Visit& visit, int depth) {
    if (!callsLists(event.call())) return visit(event);
    if (depth == kDeepestNesting) return;
    const uint32_t id = event.context();
    for (List* list : listsCalledBy(event.call()))
        for (Step& step : list->steps) {
            if (step.others) {
                player_.contexts().use(id);
                DRIVER(glCallList)(step.others);
                continue;
            }
            step.event.setContext(id);
            playSteps(step.event, visit, depth + 1);
        }
}

void DisplayLists::play(const HeldEvent& event) {
    const Visit asItIs = [&](const HeldEvent& step) { step.play(player_); };
    anyAccumulates_ ? playSteps(event, asItIs) : asItIs(event);
}

void DisplayLists::play(const RecordedCall& call) {
    const uint32_t id = call.record.header().context;
    const bool isInPrimitive = inPrimitive_.contains(id);
    if (!isInPrimitive && take(call, UINT64_MAX, [&](const HeldEvent& event) { play(event); })) return;
    if (call.canonical() == Fn::glBegin) inPrimitive_.insert(id);
    if (call.canonical() == Fn::glEnd) inPrimitive_.erase(id);
    if (isInPrimitive || !anyAccumulates_ || !callsLists(call)) return player_.play(call);
    HeldEvent event;
    event.add(call);
    play(event);
}

bool DisplayLists::onlyDraws(const HeldEvent& event, int depth) {
    const auto isPlain = [&](const List* list) {
        return depth < kDeepestNesting && !list->setsState &&
               std::ranges::all_of(list->steps, [&](const Step& step) { return onlyDraws(step.event, depth + 1); });
    };
    return std::ranges::all_of(event.calls(), [&](const RecordedCall& call) {
        return callsLists(call) ? std::ranges::all_of(listsCalledBy(call), isPlain) : replay::onlyDraws(*call.function);
    });
}

}  // namespace gpuscope::replay
