#include "replay/worker/draws/vertex_data.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/gl_formats.h"
#include "api/half.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;
using api::Scalar;
using Vector = std::array<double, 4>;

// OpenGL 4.6, section 2.3.5.
double fromBits(uint32_t bits, int width, bool isSigned, bool normalised) {
    const int64_t value =
        isSigned ? int64_t{int32_t(bits << (32 - width)) >> (32 - width)} : bits & ((int64_t{1} << width) - 1);
    return normalised ? std::max(double(value) / double((int64_t{1} << (width - isSigned)) - 1), -1.0) : double(value);
}

// Reads up to four bytes past the element.
Vector decode(const VertexArray& array, const std::byte* data, size_t width, size_t size) {
    Vector value{0, 0, 0, 1};
    const auto word = [&](size_t at) { return uint32_t(api::loadSlot(Scalar::U32, data + at)); };
    for (size_t i = 0; i < size; ++i) {
        switch (array.type) {
        case GL_FLOAT: value[i] = api::fromSlot<float>(word(i * 4)); break;
        case GL_DOUBLE: value[i] = api::fromSlot<double>(api::loadSlot(Scalar::U64, data + i * 8)); break;
        case GL_HALF_FLOAT: value[i] = api::halfToFloat(word(i * 2)); break;
        case GL_FIXED: value[i] = int32_t(word(i * 4)) / 65536.0; break;
        case GL_UNSIGNED_INT_10F_11F_11F_REV:
            value[i] = api::halfToFloat(i == 2 ? word(0) >> 22 << 5 : (word(0) >> 11 * i % 22 & 0x7ff) << 4);
            break;
        case GL_INT_2_10_10_10_REV:
        case GL_UNSIGNED_INT_2_10_10_10_REV:
            value[i] =
                fromBits(word(0) >> 10 * i, i == 3 ? 2 : 10, array.type == GL_INT_2_10_10_10_REV, array.normalised);
            break;
        default:
            value[i] =
                fromBits(word(i * width), int(std::min<size_t>(width, 4) * 8),
                         array.type == GL_BYTE || array.type == GL_SHORT || array.type == GL_INT, array.normalised);
        }
    }
    if (array.size == GL_BGRA) std::swap(value[0], value[2]);
    return value;
}

}  // namespace

std::vector<std::byte> readVertexData(GLuint buffer, uint64_t at, uint64_t size) {
    // Without a buffer, a small number is an offset that the program meant for one.
    constexpr uint64_t kLowestAddress = uint64_t{1} << 32, kMostBytes = uint64_t{1} << 30;
    size = std::min(size, kMostBytes);
    if (!buffer) {
        const auto* start = api::fromSlot<const std::byte*>(at);
        return at < kLowestAddress ? std::vector<std::byte>() : std::vector(start, start + size);
    }
    GLint64 whole = 0;
    DRIVER(glGetError)();
    DRIVER(glGetNamedBufferParameteri64v)(buffer, GL_BUFFER_SIZE, &whole);
    std::vector<std::byte> bytes(std::min(size, whole - std::min<uint64_t>(at, whole)));
    DRIVER(glGetNamedBufferSubData)(buffer, GLintptr(at), GLsizeiptr(bytes.size()), bytes.data());
    return DRIVER(glGetError)() == GL_NO_ERROR ? bytes : std::vector<std::byte>();
}

IndexSource::IndexSource(GLenum type)
    : width_(std::min<size_t>(api::glTypeBytes(type), 4)), buffer_(glInteger(GL_ELEMENT_ARRAY_BUFFER_BINDING)) {
    if (width_ && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART_FIXED_INDEX))
        restart_ = uint32_t((uint64_t{1} << 8 * width_) - 1);
    else if (width_ && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART))
        restart_ = glInteger(GL_PRIMITIVE_RESTART_INDEX);
}

std::vector<int64_t> IndexSource::read(const DirectDraw& draw, uint32_t limit) const {
    const uint64_t wanted = std::min<uint64_t>(std::max(draw.count, 0), limit);
    const auto bytes = width_ ? readVertexData(buffer_, draw.indices, wanted * width_) : std::vector<std::byte>();
    std::vector<int64_t> indices(width_ ? bytes.size() / width_ : wanted);
    for (size_t row = 0; row < indices.size(); ++row) {
        uint32_t index = width_ ? 0 : row;
        if (width_) std::memcpy(&index, &bytes[row * width_], width_);
        indices[row] = index == restart_ ? -1 : int64_t{index} + draw.first;
    }
    return indices;
}

void VertexArray::fetch(std::span<const int64_t> elements,
                        const std::function<void(size_t, const Vector&)>& take) const {
    const size_t width = api::glTypeBytes(type), components = std::clamp(size, 1, 4);
    const size_t bytes = api::glTypeIsPacked(type) ? width : width * components, step = stride ? stride : bytes;
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (const int64_t element : elements)
        if (element >= 0) lowest = std::min<uint64_t>(lowest, element), highest = std::max<uint64_t>(highest, element);
    if (lowest > highest) return;
    std::vector<std::byte> data = readVertexData(buffer, start + lowest * step, (highest - lowest) * step + bytes);
    const size_t known = width ? data.size() : 0;
    data.resize(data.size() + 4);
    for (size_t row = 0; row < elements.size(); ++row) {
        if (elements[row] < 0) continue;
        const uint64_t at = (elements[row] - lowest) * step;
        take(row,
             known && at + bytes <= known ? decode(*this, &data[at], width, components) : Vector{NAN, NAN, NAN, NAN});
    }
}

}  // namespace gpuscope::replay
