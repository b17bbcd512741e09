// The kinds of GL object.
#pragma once

#include "api/function.h"

namespace gpuscope::api {

// The kind that a label's identifier or a copy's target stands for. Meaning::Number when replay keeps its names.
Meaning objectKindOf(uint32_t identifier);

// "texture", "buffer". Null for what is not listed among a capture's resources.
const char* objectKindName(Meaning kind);

}  // namespace gpuscope::api
