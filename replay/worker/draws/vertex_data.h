// Reads a draw's indices and vertex arrays.
#pragma once

#include <functional>
#include <optional>

#include "replay/worker/gl/gl_contexts.h"

namespace gpuscope::replay {

// One draw of a multi-draw, or an indirect one, as the arguments of a direct draw.
struct DirectDraw {
    GLenum mode = 0, indexType = 0;
    GLint count = 0, instances = 1;
    GLint first = 0;  // Or the base vertex.
    GLuint baseInstance = 0;
    uint64_t indices = 0;  // An offset or an address.
};

// From a buffer, which needs the inspector, or from the program's memory for buffer 0. As much as can be read.
std::vector<std::byte> readVertexData(GLuint buffer, uint64_t at, uint64_t size);

// Made in the draw's context, and then used in the inspector.
class IndexSource {
public:
    explicit IndexSource(GLenum type);

    bool restarts() const { return restart_.has_value(); }
    // With the base vertex added, and -1 for a restart. Fewer when the rest cannot be read.
    std::vector<int64_t> read(const DirectDraw& draw, uint32_t limit) const;

private:
    size_t width_;
    GLuint buffer_;
    std::optional<uint32_t> restart_;
};

struct VertexArray {
    GLuint buffer = 0;
    uint64_t start = 0;
    GLint size = 0, type = 0, stride = 0, divisor = 0;
    bool normalised = false;

    // Calls `take` with the place and the value of each element that is not negative. What cannot be read is NaN.
    void fetch(std::span<const int64_t> elements,
               const std::function<void(size_t row, const std::array<double, 4>& value)>& take) const;
};

}  // namespace gpuscope::replay
