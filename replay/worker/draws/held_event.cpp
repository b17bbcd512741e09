#include "replay/worker/draws/held_event.h"

#include <algorithm>
#include <stdexcept>

#include "replay/worker/no_device.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

// The prefix, and then a digit: glColor3f, but not glColorMask.
bool isNumbered(std::string_view name, std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() && std::isdigit(name[prefix.size()]);
}

}  // namespace

bool onlyDraws(const api::Function& function) {
    const std::string_view name = function.name;
    for (const char* prefix : {"glVertex", "glNormal", "glColor", "glSecondaryColor", "glTexCoord", "glMultiTexCoord",
                               "glVertexAttrib", "glVertexAttribI", "glEvalCoord", "glEvalPoint", "glEvalMesh"})
        if (isNumbered(name, prefix)) return true;
    for (const char* prefix :
         {"glMaterial", "glEdgeFlag", "glFogCoord", "glShadeModel", "glArrayElement", "glRect", "glDrawArrays",
          "glDrawElements", "glDrawRange", "glMultiDraw", "glDrawTransform", "glDrawPixels", "glBitmap"})
        if (name.starts_with(prefix)) return true;
    return function.canonical == Fn::glBegin || function.canonical == Fn::glEnd || function.has(api::kQuery);
}

bool isVertexCall(const RecordedCall& call) {
    return isNumbered(call.function->name, "glVertex") || call.canonical() == Fn::glArrayElement ||
           (isNumbered(call.function->name, "glVertexAttrib") && call.at(0) == 0);
}

bool callsLists(const RecordedCall& call) {
    return call.canonical() == Fn::glCallList || call.canonical() == Fn::glCallLists;
}

void issue(GlPlayer& player, const RecordedCall& call) {
    try {
        player.play(call);
    } catch (const NoDevice&) {
        throw;
    } catch (const std::runtime_error&) {
        return;
    }
}

bool HeldEvent::add(const RecordedCall& call) {
    const api::Bytes bytes = call.record.bytes();
    RecordedCall& copy = calls_.emplace_back(call);
    copy.record = api::Record(records_.emplace_back(bytes.begin(), bytes.end()).data());
    copy.slots = copy.record.slots();
    return !isBlock() || call.canonical() == Fn::glEnd;
}

void HeldEvent::setContext(uint32_t id) {
    if (id == context()) return;
    for (std::vector<std::byte>& record : records_) reinterpret_cast<api::RecordHeader*>(record.data())->context = id;
}

void HeldEvent::compileAs(GlPlayer& player, GLuint list) {
    player.contexts().use(context());
    DRIVER(glNewList)(list, GL_COMPILE);
    play(player);
    DRIVER(glEndList)();
    list_ = list;
}

bool HeldEvent::isOnlyInList() const {
    if (!list_ || std::string_view(call().function->name).starts_with("glRect")) return false;
    return !isBlock() || std::ranges::count(calls_, Fn::glArrayElement, &RecordedCall::canonical);
}

void HeldEvent::play(GlPlayer& player) const {
    if (list_ && player.contexts().use(context())) return DRIVER(glCallList)(list_);
    for (const RecordedCall& member : calls_) issue(player, member);
}

}  // namespace gpuscope::replay
