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

// A call that this driver refuses is for 'replay' to report; the rest of the event goes on.
void issue(GlPlayer& player, const RecordedCall& call) {
    try {
        player.play(call);
    } catch (const NoDevice&) {
        throw;
    } catch (const std::runtime_error&) {
        return;
    }
}

// The vertices of a mode's first primitive, and of each further one. Zeros when fewer vertices draw another shape.
std::pair<uint32_t, uint32_t> verticesOf(GLenum mode) {
    switch (mode) {
    case GL_POINTS: return {1, 1};
    case GL_LINES: return {2, 2};
    case GL_LINE_STRIP: return {2, 1};
    case GL_TRIANGLES: return {3, 3};
    case GL_TRIANGLE_STRIP:
    case GL_TRIANGLE_FAN: return {3, 1};
    case GL_QUADS:
    case GL_LINES_ADJACENCY: return {4, 4};
    case GL_QUAD_STRIP: return {4, 2};
    case GL_LINE_STRIP_ADJACENCY: return {4, 1};
    case GL_TRIANGLES_ADJACENCY: return {6, 6};
    case GL_PATCHES: return {api::glInteger(GL_PATCH_VERTICES), api::glInteger(GL_PATCH_VERTICES)};
    default: return {0, 0};
    }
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

bool HeldEvent::add(const RecordedCall& call) {
    const api::Bytes bytes = call.record.bytes();
    RecordedCall& copy = calls_.emplace_back(call);
    copy.record = api::Record(records_.emplace_back(bytes.begin(), bytes.end()).data());
    copy.slots = copy.record.slots();
    return !isBlock() || call.canonical() == Fn::glEnd;
}

HeldEvent::Parts HeldEvent::parts(const api::GlFeatures& features) const {
    const RecordedCall& draw = calls_.front();
    const auto counter = [&](std::string_view name) {
        const int index = draw.function->indexOf(name);
        return index >= 0 && draw.function->first[index].passing == api::Passing::Value ? index : -1;
    };
    const bool multi = std::string_view(draw.function->name).starts_with("glMulti");
    for (const char* name : {"drawcount", "instancecount", "primcount"})
        if (const int index = counter(name); index >= 0 && draw.at<int>(index) > 1 && counter("maxdrawcount") < 0)
            return {multi ? DrawPart::SubDraw : DrawPart::Instance, draw.at<uint32_t>(index), index};
    const int count = counter("count");
    if (count < 0 && !isBlock()) return {};
    const bool restarts = (features.has(31, 0) && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART)) ||
                          (features.has(43, 30) && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART_FIXED_INDEX));
    if (restarts && draw.function->indexOf("indices") >= 0) return {};
    const int64_t vertices = isBlock() ? std::ranges::count_if(calls_, isVertexCall) : draw.at<int>(count);
    const auto [first, step] = verticesOf(draw.named<GLenum>("mode"));
    if (!step || vertices < first) return {};
    return {DrawPart::Primitive, uint32_t(vertices - first) / step + 1, count, first, step};
}

void HeldEvent::rehearse(GlPlayer& player, const api::GlFeatures& features, const Parts& parts, uint32_t count) const {
    const bool legacy = features.fixedFunction && !features.es;
    if (legacy) DRIVER(glPushAttrib)(GL_CURRENT_BIT | GL_LIGHTING_BIT);
    uint64_t wanted = parts.first + uint64_t{count - 1} * parts.step;
    if (count == parts.count) {
        play(player);
    } else if (isBlock()) {
        for (const RecordedCall& member : calls_) {
            if (!wanted) break;
            issue(player, member);
            wanted -= isVertexCall(member);
        }
        issue(player, call());
    } else {
        RecordedCall shorter = call();
        std::vector<uint64_t> slots(shorter.slots, shorter.slots + shorter.function->arity + 1);
        slots[parts.parameter] = wanted;
        shorter.slots = slots.data();
        issue(player, shorter);
    }
    if (legacy) DRIVER(glPopAttrib)();
}

void HeldEvent::play(GlPlayer& player) const {
    for (const RecordedCall& member : calls_) issue(player, member);
}

}  // namespace gpuscope::replay
