// Whether a descriptor or a render target fits its tile mode and its buffer.
#pragma once

#include "decode/check/addresses.h"
#include "decode/descriptors/descriptor.h"

namespace gpuscope::decode {

// `name` is how findings call it: "colour target 0".
void checkDescriptor(const Chip& chip, const Descriptor& descriptor, const std::string& name,
                     const Surroundings& around, Findings& findings);

}  // namespace gpuscope::decode
