// The names of the APIs' constants.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "api/function.h"

namespace gpuscope::api {

struct Enumerant {
    uint16_t group;  // The first groups, one for each Api, hold all of its constants that are no bit masks.
    uint32_t value;
    const char* name;
};

extern const Enumerant kEnumerants[];  // Sorted by group and value.
extern const size_t kEnumerantCount;

std::span<const Enumerant> enumerantsOf(uint16_t group);

// Looks in the group, then in the whole API. Null when the value has no name.
const char* enumerantName(Api api, uint32_t value, uint16_t group = 0);

// The name, or the number.
std::string describeEnum(Api api, uint32_t value);
inline std::string glEnumName(uint32_t value) { return describeEnum(Api::Gl, value); }

}  // namespace gpuscope::api
