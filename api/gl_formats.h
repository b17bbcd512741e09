// The sizes of OpenGL's pixel and vertex formats. Each gives 0 for a value that it does not know.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuscope::api {

// One component; for a packed type, the whole pixel or vertex.
size_t glTypeBytes(uint32_t type);
bool glTypeIsPacked(uint32_t type);
size_t glPixelBytes(uint32_t format, uint32_t type);

// The query that names the buffer bound to a target.
uint32_t glBufferBindingOf(uint32_t target);

}  // namespace gpuscope::api
