// The description of every GL, EGL, GLX and CL function. One table drives recording, printing and replay.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpuscope::api {

// The enumerators are in the generated "api/function_ids.h". They differ between builds: a capture stores names.
enum class Fn : uint16_t;

// Gpuscope's own functions carry what a program does outside its calls, such as writing to a mapping.
enum class Api : uint8_t { Gl, Egl, Glx, Cl, Gpuscope };

enum class Scalar : uint8_t { Void, Char, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Address };

enum class Passing : uint8_t { Value, In, Out };

enum class Meaning : uint8_t {
    Number,
    Boolean,
    Enum,
    EnumOrNumber,  // As glTexParameteri's param.
    Bitfield,
    Status,  // An OpenCL error code.
    Callback,
    // From here on, values are the driver's choice and replay must translate them.
    Buffer,
    Texture,
    Renderbuffer,
    Sampler,
    Program,  // And shaders, which share its names.
    AssemblyProgram,
    Sync,
    BindlessHandle,
    Framebuffer,
    VertexArray,
    Query,
    TransformFeedback,
    Pipeline,
    NamedByEnum,  // Another argument tells which kind of object.
    UniformLocation,
    UniformBlock,
    StorageBlock,
    ClObject,
    HostPointer,  // Into a mapping, shared virtual memory or the program's own memory.
};

// How much memory a pointer stands for.
enum class Extent : uint8_t {
    Unknown,
    Opaque,      // None: it is an offset, or is only handed back.
    Count,       // argument[source] * factor / divisor elements, or just factor.
    Text,        // Up to its NUL, or argument[source] characters.
    TextList,    // argument[source] strings.
    Attributes,  // Pairs of key and value, up to a terminator.
    // OpenGL
    ByName,  // Depends on the pname in argument[source].
    Pixels,
    CompressedPixels,
    Texel,
    ClearValue,
    Indices,
    IndexLists,
    ArrayPointer,
    Indirect,
    ListNames,
    ControlPoints,
    PixelMap,
    QueryResult,
    BufferData,
    Kept,  // The driver writes there later, as in glSelectBuffer.
    // OpenCL
    Info,
    InitialData,
    Transfer,
    FillColor,
    Binaries,
};

constexpr uint8_t kNoSource = 0xff;

struct Parameter {
    const char* name;
    Scalar type;  // Of the elements, for a pointer.
    Passing passing;
    Meaning meaning;
    Extent extent;
    uint8_t source;
    uint8_t divisor;
    uint16_t factor;
    uint16_t group;  // Of its enumerators.
};

enum class EventKind : uint8_t { None, Draw, Dispatch, Clear, Copy, Upload, ReadBack, Swap };

enum Trait : uint16_t {
    kHasResults = 1 << 0,  // A return value or an output.
    kHasPointers = 1 << 1,
    kTranslated = 1 << 2,  // A value that replay cannot pass on as it is.
    // Takes its place in the capture when it starts, not when it returns: it frees a handle or wakes another thread, or
    // is merely quicker to record that way. It has no outputs, and its result is mostly 0.
    kOrderedAtEntry = 1 << 3,
    kQuery = 1 << 4,    // Changes nothing.
    kCreates = 1 << 5,  // Its results are new objects.
    kCompiles = 1 << 6,
    kExternal = 1 << 7,  // Depends on something that a capture does not hold.
    kNotReplayed = 1 << 8,
};

constexpr size_t kMostSlots = 24;

struct Function {
    const char* name;
    const Parameter* first;  // The parameters, then the result.
    uint64_t (*invoke)(void* address, const uint64_t* arguments);
    Fn id;
    Fn canonical;  // The same for a function and its aliases from extensions.
    uint16_t traits;
    uint8_t arity;
    Api api;
    EventKind event;

    std::span<const Parameter> parameters() const { return {first, arity}; }
    const Parameter& result() const { return first[arity]; }
    bool has(Trait trait) const { return traits & trait; }
    // -1 when there is no such parameter.
    int indexOf(std::string_view parameter) const;
};

extern const Function kFunctions[];  // Sorted by name.
extern const size_t kFunctionCount;

inline const Function& function(Fn id) { return kFunctions[size_t(id)]; }
const Function* findFunction(std::string_view name);

inline size_t sizeOf(Scalar type) {
    static constexpr uint8_t kSizes[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8};
    return kSizes[size_t(type)];
}

std::string_view nameOf(EventKind kind);

// The bytes of an Extent::Count pointer; 0 for a negative count.
inline uint64_t countedBytes(const Parameter& parameter, const uint64_t* arguments) {
    constexpr int64_t kLargestCount = int64_t{1} << 38;
    const int64_t count = parameter.source == kNoSource ? 1 : int64_t(arguments[parameter.source]);
    if (count <= 0 || count > kLargestCount) return 0;
    return (parameter.divisor == 1 ? uint64_t(count) : uint64_t(count) / parameter.divisor) * parameter.factor *
           sizeOf(parameter.type);
}

// Every value travels in a 64-bit slot: integers extended by their sign, floats as their bits.
uint64_t loadSlot(Scalar type, const void* element);

}  // namespace gpuscope::api
