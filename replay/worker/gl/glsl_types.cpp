// The enumerators' names are regular enough to read the types from: GL_DOUBLE_MAT2x3, GL_INT_SAMPLER_2D_ARRAY.
#include "replay/worker/gl/glsl_types.h"

#include "api/enumerants.h"
#include "api/gl.h"

namespace gpuscope::replay {
namespace {

constexpr struct {
    std::string_view enumerator, scalar, prefix;
    ValueKind kind;
    uint32_t bytes;
} kScalars[] = {
    {"UNSIGNED_INT64", "uint64_t", "u64", ValueKind::Unsigned, 8},
    {"UNSIGNED_INT", "uint", "u", ValueKind::Unsigned, 4},
    {"INT64", "int64_t", "i64", ValueKind::Signed, 8},
    {"INT", "int", "i", ValueKind::Signed, 4},
    {"BOOL", "bool", "b", ValueKind::Boolean, 4},
    {"DOUBLE", "double", "d", ValueKind::Float, 8},
    {"", "float", "", ValueKind::Float, 4},
};

constexpr struct {
    std::string_view enumerator, glsl;
    GLenum target;
} kShapes[] = {
    {"_1D_ARRAY", "1DArray", GL_TEXTURE_1D_ARRAY},
    {"_1D", "1D", GL_TEXTURE_1D},
    {"_2D_MULTISAMPLE_ARRAY", "2DMSArray", GL_TEXTURE_2D_MULTISAMPLE_ARRAY},
    {"_2D_MULTISAMPLE", "2DMS", GL_TEXTURE_2D_MULTISAMPLE},
    {"_2D_ARRAY", "2DArray", GL_TEXTURE_2D_ARRAY},
    {"_2D_RECT", "2DRect", GL_TEXTURE_RECTANGLE},
    {"_2D", "2D", GL_TEXTURE_2D},
    {"_3D", "3D", GL_TEXTURE_3D},
    {"_CUBE_MAP_ARRAY", "CubeArray", GL_TEXTURE_CUBE_MAP_ARRAY},
    {"_CUBE", "Cube", GL_TEXTURE_CUBE_MAP},
    {"_BUFFER", "Buffer", GL_TEXTURE_BUFFER},
};

}  // namespace

GlslType glslTypeOf(uint32_t type) {
    const std::string name = api::describeEnum(api::Api::Gl, type);
    const auto contains = [&](std::string_view part) { return name.find(part) != std::string::npos; };
    if (type == GL_UNSIGNED_INT_ATOMIC_COUNTER) return {"atomic_uint"};
    if (!name.starts_with("GL_")) return {name};
    const auto* scalar = kScalars;
    while (!name.substr(3).starts_with(scalar->enumerator)) ++scalar;
    const std::string prefix(scalar->prefix);
    if (const bool image = contains("IMAGE_"); image || contains("SAMPLER_")) {
        for (const auto& shape : kShapes)
            if (contains(shape.enumerator))
                return {.name = prefix + (image ? "image" : "sampler") + std::string(shape.glsl) +
                                (contains("SHADOW") ? "Shadow" : ""),
                        .textureTarget = shape.target,
                        .isImage = image};
        return {name};
    }
    GlslType result{std::string(scalar->scalar), scalar->kind, scalar->bytes};
    if (const size_t vector = name.find("_VEC"); vector != std::string::npos) {
        result.rows = name[vector + 4] - '0';
        result.name = prefix + "vec" + name[vector + 4];
    } else if (const size_t matrix = name.find("_MAT"); matrix != std::string::npos) {
        const std::string size = name.substr(matrix + 4, name[matrix + 5] == 'x' ? 3 : 1);
        result.columns = size.front() - '0';
        result.rows = size.back() - '0';
        result.name = prefix + "mat" + size;
    }
    return result;
}

}  // namespace gpuscope::replay
