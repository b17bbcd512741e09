#include "api/gl_features.h"

#include "api/gl.h"
#include "api/limits.h"

namespace gpuscope::api {

bool GlFeatures::has(int desktopVersion, int esVersion, std::string_view extension) const {
    const int needed = es ? esVersion : desktopVersion;
    if (needed && version >= needed) return true;
    return !extension.empty() && extensions.find(" " + std::string(extension) + " ") != std::string::npos;
}

GlFeatures GlFeatures::ofCurrentContext() {
    GlFeatures f;
    const std::string text = glText(GL_VERSION);
    f.es = text.starts_with("OpenGL ES");
    f.version = versionIn(text);

    f.extensions = " ";
    if (f.version < 30) f.extensions += glText(GL_EXTENSIONS) + " ";
    for (int i = 0, count = f.version < 30 ? 0 : glInteger(GL_NUM_EXTENSIONS); i < count; ++i)
        if (const GLubyte* name = DRIVER(glGetStringi)(GL_EXTENSIONS, i))
            f.extensions.append(reinterpret_cast<const char*>(name)) += ' ';

    if (f.es)
        f.fixedFunction = f.version < 20;
    else if (f.version >= 32)
        f.fixedFunction = glInteger(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
    else
        f.fixedFunction = f.version < 31 || f.has(0, 0, "GL_ARB_compatibility");
    f.shaders = f.has(20, 20);
    f.pixelBuffers = f.has(21, 30, f.es ? "GL_NV_pixel_buffer_object" : "GL_ARB_pixel_buffer_object");
    f.splitFramebuffers = f.has(30, 30, "GL_ARB_framebuffer_object");
    f.framebuffers = f.splitFramebuffers || f.has(0, 20, "GL_OES_framebuffer_object");
    f.packRowLength = f.has(10, 30, "GL_NV_pack_subimage");
    f.unpackRowLength = f.has(10, 30, "GL_EXT_unpack_subimage");
    f.unpackImages = f.has(12, 30);
    f.compressedPixelStorage = f.has(42, 0, "GL_ARB_compressed_texture_pixel_storage");
    f.uniformBlocks = f.has(31, 30, "GL_ARB_uniform_buffer_object");
    f.storageBlocks = f.has(43, 31, "GL_ARB_shader_storage_buffer_object");
    f.instancedArrays = f.has(33, 30, "GL_ARB_instanced_arrays");
    f.queryBuffers = f.has(44, 0, "GL_ARB_query_buffer_object");
    return f;
}

}  // namespace gpuscope::api
