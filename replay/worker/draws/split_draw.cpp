#include "replay/worker/draws/split_draw.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "api/gl_formats.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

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
    case GL_TRIANGLE_STRIP_ADJACENCY: return {6, 2};
    case GL_PATCHES: return {glInteger(GL_PATCH_VERTICES), glInteger(GL_PATCH_VERTICES)};
    default: return {0, 0};
    }
}

// The parameter that counts a call's draws or instances, or -1.
int repeatsOf(const api::Function& function) {
    for (const char* name : {"maxdrawcount", "drawcount", "instancecount", "primcount"})
        if (const int index = function.indexOf(name); index >= 0) return index;
    return -1;
}

uint32_t repeatsIn(const api::Arguments& call) {
    const int index = repeatsOf(*call.function);
    return index < 0 ? 1 : std::max(call.at<GLint>(index), 0);
}

}  // namespace

void SplitDraw::readDirect(const api::Arguments& call) {
    const bool multi = form_ == Form::Multi;
    for (uint32_t which = 0; which < (multi ? repeatsIn(call) : 1); ++which) {
        const auto value = [&]<class T>(const char* name, T) {
            return !multi ? call.named<T>(name) : call.named(name) ? call.named<const T*>(name)[which] : T{};
        };
        const auto type = call.named<GLenum>("type");
        pieces_.push_back(
            {{call.named<GLenum>("mode"), type, value("count", GLint{}), GLint(multi ? 1 : repeatsIn(call)),
              type ? value("basevertex", GLint{}) : value("first", GLint{}) + call.named<GLint>("start"),
              call.named<GLuint>("baseinstance"), value("indices", uint64_t{})}});
    }
}

void SplitDraw::readIndirect(GlContext& context, const api::Arguments& call) {
    const auto type = call.named<GLenum>("type");
    const GLuint commands = glInteger(GL_DRAW_INDIRECT_BUFFER_BINDING);
    const GLuint counter = call.function->indexOf("maxdrawcount") >= 0 ? glInteger(GL_PARAMETER_BUFFER_BINDING) : 0;
    player_.contexts().useInspector(context);
    uint64_t count = repeatsIn(call);
    if (counter) {
        const std::vector<std::byte> word = readVertexData(counter, call.named("drawcount"), 4);
        count = word.size() == 4 ? std::min(count, api::loadSlot(api::Scalar::U32, word.data())) : 0;
    }
    const size_t size = type ? 20 : 16, stride = call.named<GLuint>("stride") ? call.named<GLuint>("stride") : size;
    const uint64_t extent = count ? (count - 1) * stride + size : 0;
    const std::vector<std::byte> bytes = readVertexData(commands, call.named("indirect"), extent);
    player_.contexts().use(event_.context());
    if (bytes.size() < extent) throw std::runtime_error("its indirect commands cannot be read");
    for (uint64_t which = 0; which < count; ++which) {
        GLint words[5] = {};
        std::memcpy(words, &bytes[which * stride], size);
        pieces_.push_back({{call.named<GLenum>("mode"), type, words[0], words[1], words[type ? 3 : 2],
                            GLuint(words[type ? 4 : 3]), GLuint(words[2]) * uint64_t{api::glTypeBytes(type)}}});
    }
}

void SplitDraw::countPrimitives(GlContext& context) {
    if (pieces_.empty()) return;
    if (form_ == Form::Block || hasArrays()) std::tie(first_, step_) = verticesOf(pieces_[0].draw.mode);
    const IndexSource indices(pieces_[0].draw.indexType);
    if (step_ && indices.restarts()) player_.contexts().useInspector(context);
    for (Piece& piece : pieces_) {
        if (step_ && indices.restarts()) {
            uint32_t taken = 0, run = 0;
            for (const int64_t index : indices.read(piece.draw, UINT32_MAX)) {
                ++taken;
                run = index == -1 ? 0 : run + 1;
                if (run >= first_ && (run - first_) % step_ == 0) piece.ends.push_back(taken);
            }
            piece.primitives = uint32_t(piece.ends.size());
        } else if (step_) {
            piece.primitives = piece.draw.count < GLint(first_) ? 0 : (piece.draw.count - first_) / step_ + 1;
        }
        piece.before = primitives_;
        primitives_ += uint64_t{piece.primitives} * std::max(piece.draw.instances, 0);
    }
    player_.contexts().use(event_.context());
}

SplitDraw::SplitDraw(GlPlayer& player, const HeldEvent& event) : player_(player), event_(event) {
    GlContext& context = *player.contexts().use(event.context());
    const RecordedCall& call = event.calls().front();
    const std::string_view name = call.function->name;
    const auto addsVertices = [](const RecordedCall& member) {
        return callsLists(member) || std::string_view(member.function->name).starts_with("glEval");
    };
    const bool isPlainDraw = call.function->indexOf("mode") == 0 && !name.ends_with("NV") && !name.ends_with("IBM") &&
                             (name.starts_with("glDraw") || name.starts_with("glMultiDraw"));
    if (event.isOnlyInList() || (event.isBlock() ? std::ranges::any_of(event.calls(), addsVertices) : !isPlainDraw)) {
        pieces_.emplace_back();
    } else if (event.isBlock()) {
        form_ = Form::Block;
        pieces_.push_back({{call.at<GLenum>(0), 0, GLint(std::ranges::count_if(event.calls(), isVertexCall))}});
    } else if (call.function->indexOf("indirect") >= 0) {
        form_ = Form::Indirect;
        readIndirect(context, player.prepare(call));
    } else {
        form_ = name.starts_with("glMulti") ? Form::Multi : Form::Direct;
        readDirect(player.prepare(call));
    }
    countPrimitives(context);
}

Cut SplitDraw::cutAt(uint64_t primitive) const {
    if (primitive >= primitives_) return {uint32_t(pieces_.size() - 1), Cut::kAll, 0};
    const auto piece = std::ranges::upper_bound(pieces_, primitive, {}, &Piece::before) - 1;
    const uint64_t within = primitive - piece->before;
    return {uint32_t(piece - pieces_.begin()), uint32_t(within / piece->primitives),
            uint32_t(within % piece->primitives)};
}

DrawPlace SplitDraw::placeOf(uint64_t primitive) const {
    const Cut cut = cutAt(primitive);
    return {pieces_.size() > 1 ? int64_t{cut.draw} : -1, draw(cut.draw).instances > 1 ? int64_t{cut.instances} : -1,
            step_ ? int64_t{cut.primitives} : -1};
}

void SplitDraw::issueBlock(uint32_t vertices) const {
    for (const RecordedCall& member : std::span(event_.calls()).first(event_.calls().size() - 1)) {
        if (!vertices) break;
        replay::issue(player_, member);
        vertices -= isVertexCall(member);
    }
    replay::issue(player_, event_.call());
}

void SplitDraw::issue(const Cut& cut) const {
    const Piece& piece = pieces_[cut.draw];
    const GLint instances = GLint(std::min<int64_t>(cut.instances, piece.draw.instances));
    const GLint count = !instances || !cut.primitives        ? 0
                        : cut.primitives >= piece.primitives ? piece.draw.count
                        : piece.ends.empty()                 ? GLint(first_ + (cut.primitives - 1) * step_)
                                                             : GLint(piece.ends[cut.primitives - 1]);
    if (form_ <= Form::Direct && (!instances || !cut.primitives)) return;
    if (form_ == Form::Whole) return event_.play(player_);
    if (form_ == Form::Block) return count ? issueBlock(count) : void();

    const api::Function& function = *event_.call().function;
    const api::Arguments& live = player_.prepare(event_.call());
    std::vector<uint64_t> slots(live.slots, live.slots + function.arity);
    const auto set = [&](int index, auto value) {
        if (index >= 0) slots[index] = api::toSlot(value);
    };
    std::vector<GLint> words;  // The counts of a multi-draw, or indirect commands.
    for (uint32_t i = 0; form_ != Form::Direct && i <= cut.draw; ++i) {
        const DirectDraw& each = draw(i);
        words.push_back(i == cut.draw ? count : cut.isAlone && form_ == Form::Indirect ? 0 : each.count);
        if (form_ == Form::Multi) continue;
        words.push_back(i == cut.draw ? instances : each.instances);
        if (each.indexType)
            words.push_back(GLint(each.indices / std::max<size_t>(api::glTypeBytes(each.indexType), 1)));
        words.insert(words.end(), {each.first, GLint(each.baseInstance)});
    }
    set(repeatsOf(function), form_ == Form::Direct ? instances : GLint(cut.draw + 1));
    form_ == Form::Direct ? set(function.indexOf("count"), count) : set(function.indexOf("count"), words.data());
    if (form_ != Form::Indirect) return void(function.invoke(api::driverFunction(function.id), slots.data()));

    const GLuint bound = glInteger(GL_DRAW_INDIRECT_BUFFER_BINDING);
    GLuint commands = 0;
    DRIVER(glGenBuffers)(1, &commands);
    DRIVER(glBindBuffer)(GL_DRAW_INDIRECT_BUFFER, commands);
    DRIVER(glBufferData)(GL_DRAW_INDIRECT_BUFFER, GLsizeiptr(words.size() * 4), words.data(), GL_STREAM_DRAW);
    set(function.indexOf("indirect"), 0);
    set(function.indexOf("stride"), 0);
    function.invoke(api::driverFunction(function.id), slots.data());
    DRIVER(glBindBuffer)(GL_DRAW_INDIRECT_BUFFER, bound);
    DRIVER(glDeleteBuffers)(1, &commands);
}

}  // namespace gpuscope::replay
