#include "replay/worker/draws/saved_memory.h"

#include <stdexcept>
#include <utility>

#include "replay/worker/gl/gl_contents.h"

namespace gpuscope::replay {

void SavedMemory::save(GlPlayer& player, const Binding& binding) {
    GlContext& context = *contexts_.use(id_);
    contexts_.useInspector(context);
    const std::string& id = binding.resource.id;
    const bool isImage = binding.role == Role::Image;
    auto name = GLint(context.names(isImage ? api::Meaning::Texture : api::Meaning::Buffer)
                          .actual(std::stoull(id.substr(id.find(':') + 1))));
    if (isImage) {
        const GLuint texture = std::exchange(name, 0);
        DRIVER(glGetTextureLevelParameteriv)(texture, 0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING, &name);
        if (!name) {
            if (describeGlResource(context, id).samples > 1)
                throw std::runtime_error("it may write to a multisampled image");
            return levels_.push_back({texture, GLint(binding.level), readGlContents(player, id_, {id, binding.level})});
        }
    }
    GLint64 whole = 0;
    DRIVER(glGetNamedBufferParameteri64v)(name, GL_BUFFER_SIZE, &whole);
    const uint64_t rest = whole - std::min<uint64_t>(binding.offset, whole);
    Range range{GLuint(name), 0, GLintptr(binding.offset),
                GLsizeiptr(binding.size ? std::min(binding.size, rest) : rest)};
    DRIVER(glCreateBuffers)(1, &range.copy);
    DRIVER(glNamedBufferData)(range.copy, range.size, nullptr, GL_STREAM_COPY);
    DRIVER(glCopyNamedBufferSubData)(range.buffer, range.copy, range.offset, 0, range.size);
    DRIVER(glFinish)();
    ranges_.push_back(range);
}

SavedMemory::SavedMemory(GlPlayer& player, uint32_t context, const std::vector<Binding>& bindings)
    : contexts_(player.contexts()), id_(context) {
    try {
        for (const Binding& binding : bindings)
            if (binding.writes && binding.role <= Role::AtomicCounters) save(player, binding);
    } catch (const std::runtime_error&) {
        contexts_.use(id_);
        throw;
    }
    contexts_.use(id_);
}

SavedMemory::~SavedMemory() {
    for (const Range& range : ranges_) DRIVER(glDeleteBuffers)(1, &range.copy);
}

void SavedMemory::restore() {
    if (ranges_.empty() && levels_.empty()) return;
    DRIVER(glMemoryBarrier)(GL_ALL_BARRIER_BITS);
    contexts_.useInspector(*contexts_.use(id_));
    for (const auto& [buffer, copy, offset, size] : ranges_)
        DRIVER(glCopyNamedBufferSubData)(copy, buffer, 0, offset, size);
    DRIVER(glPixelStorei)(GL_UNPACK_ALIGNMENT, 1);
    for (const auto& [texture, level, saved] : levels_) {
        const std::string& shape = saved.resource.shape;
        const auto width = GLsizei(saved.width), height = GLsizei(saved.height), depth = GLsizei(saved.depth);
        if (shape == "GL_TEXTURE_1D")
            DRIVER(glTextureSubImage1D)(texture, level, 0, width, saved.glFormat, saved.glType, saved.bytes.data());
        else if (shape == "GL_TEXTURE_2D" || shape == "GL_TEXTURE_RECTANGLE" || shape == "GL_TEXTURE_1D_ARRAY")
            DRIVER(glTextureSubImage2D)(texture, level, 0, 0, width, height * depth, saved.glFormat, saved.glType,
                                        saved.bytes.data());
        else
            DRIVER(glTextureSubImage3D)(texture, level, 0, 0, 0, width, height, depth, saved.glFormat, saved.glType,
                                        saved.bytes.data());
    }
    DRIVER(glFinish)();
    contexts_.use(id_);
}

}  // namespace gpuscope::replay
