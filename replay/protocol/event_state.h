// What the API has bound at an event, and the contents of its resources, as a replay finds them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gpuscope::replay {

// In the order of the pipeline.
enum class Stage : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute };
using StageMask = uint32_t;  // Bit i for Stage i; 0 when it does not apply or the driver cannot say.

struct Resource {
    // "texture:3", "buffer:1", "renderbuffer:2", by the program's own names; "window:color", "window:depth";
    // "mem:12" and "svm:12" for OpenCL, by the number of the call that created it.
    std::string id;
    std::string label;
    bool isImage = false;
    uint64_t bytes = 0;  // Of a buffer.
    std::string shape;   // "GL_TEXTURE_2D", "CL_MEM_OBJECT_IMAGE3D".
    std::string format;  // "GL_RGBA8", "CL_RGBA CL_UNORM_INT8".
    uint32_t width = 0, height = 0;
    uint32_t depth = 0;  // Or layers; six for each cube.
    uint32_t levels = 0, samples = 0;
};

enum class Role : uint8_t {
    Sampled,
    Image,
    UniformBlock,
    StorageBlock,
    AtomicCounters,
    Vertices,
    Indices,
    Indirect,
    TransformFeedback,
    ColorTarget,
    DepthTarget,
    StencilTarget,
    Argument,     // Of an OpenCL kernel.
    Source,       // Of a copy, read-back or swap.
    Destination,  // Of a copy, upload or clear.
};

struct Binding {
    Role role{};
    std::string name;   // Of the sampler, block, attribute or argument.
    uint32_t slot = 0;  // Its unit, binding point, location, draw buffer or argument index.
    StageMask stages = 0;
    Resource resource;
    uint64_t offset = 0, size = 0;  // The part of a buffer; size 0 for the rest of it.
    uint32_t level = 0, layer = 0;  // Of a target or an image.
    bool reads = false, writes = false;
    std::string details;                                             // Filters and wrapping, or an attribute's format.
    std::array<int32_t, 4> swizzle{0x1903, 0x1904, 0x1905, 0x1906};  // Of a GL texture: GL_RED, GL_ZERO and so on.
};

enum class ValueKind : uint8_t { Float, Signed, Unsigned, Boolean, Opaque };

// A uniform, a member of a uniform block, or a kernel's argument.
struct Variable {
    std::string name;  // "lights[2].colour"; an array of a plain type has no index.
    std::string type;  // As in the source: "mat3", "float4", "global float*".
    ValueKind kind{};
    uint32_t componentBytes = 4;
    uint32_t rows = 1, columns = 1;  // A vector is one column.
    uint32_t count = 1;              // Of an array's elements.
    StageMask stages = 0;
    int32_t location = -1;  // Or the argument's index.
    std::string block;      // Empty outside a block, where the next four are unset.
    uint32_t offset = 0, arrayStride = 0, matrixStride = 0;
    bool rowMajor = false;
    std::vector<uint8_t> value;  // Tightly packed, column by column. Empty for pointers, images and samplers of OpenCL.
    std::string target;          // Of those: a resource's id, "16 bytes of local memory", a sampler's modes.
    uint64_t localBytes = 0;
    std::array<uint32_t, 3> sampler{};  // The arguments of clCreateSampler.
};

struct ShaderSource {
    Stage stage{};
    std::string language;  // "GLSL", "ARB assembly", "OpenCL C"; or "SPIR-V", "binary" with no text.
    std::string text;
};

struct KernelLaunch {
    std::string kernel;  // Empty when the event is no OpenCL launch.
    std::string buildOptions, device;
    uint32_t dimensions = 0;
    std::array<uint64_t, 3> globalSize{}, localSize{}, globalOffset{};  // A local size of 0 is the driver's choice.
};

struct Setting {
    std::string group, name, value;
};

struct EventState {
    std::vector<ShaderSource> shaders;
    std::vector<Binding> bindings;
    std::vector<Variable> variables;
    std::vector<Setting> settings;
    KernelLaunch launch;
};

struct ContentsRequest {
    std::string resource;
    uint32_t level = 0;
    int32_t sample = -1;  // -1 resolves: colours are averaged, and other formats give sample 0.
};

// A buffer, or one level of an image with all its layers: tightly packed, in the API's order (GL's row 0 is the
// bottom one of a picture on screen), in a format that loses nothing.
struct Contents {
    Resource resource;
    uint32_t width = 0, height = 0, depth = 0;
    uint32_t glInternalFormat = 0;
    uint32_t glFormat = 0, glType = 0;  // Both 0 for compressed blocks.
    uint32_t clOrder = 0, clType = 0, clImageType = 0;
    std::vector<std::byte> bytes;
};

// The region that covers an OpenCL image. The layers of a 1D array count as its rows.
inline std::array<size_t, 3> clImageExtent(const Contents& image) {
    if (image.resource.shape == "CL_MEM_OBJECT_IMAGE1D_ARRAY") return {image.width, image.depth, 1};
    return {image.width, image.height, image.depth};
}

struct ResourceUse {
    std::string resource;
    uint64_t event = 0;
    bool reads = false, writes = false;
};

}  // namespace gpuscope::replay
