// Tells how much of the program's memory can be read, without a signal handler.
//
// A driver often rejects a call before it looks at a bad pointer or size. The guest must survive whatever it does.
#pragma once

#include <cstddef>

namespace gpuscope::capture {

// The length of the readable start of the range.
size_t readableBytes(const void* address, size_t size);

// As strlen, but it also stops at memory that cannot be read.
size_t readableTextLength(const char* text);

}  // namespace gpuscope::capture
