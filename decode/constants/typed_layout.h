// A constant buffer's layout as a user types it, in the declarations of GLSL or OpenCL C.
#pragma once

#include <string_view>
#include <vector>

#include "decode/constants/constant_words.h"

namespace gpuscope::decode {

// For example "std140; struct Light { vec3 at; float range; }; mat4 mvp; Light lights[2]; uint flags @ 0x100".
// The first word may name the rules: std140, std430, scalar, opencl or vec4. docs/packets.md has the grammar.
// Throws for a mistake, naming its line.
std::vector<Member> parseLayout(std::string_view text);

}  // namespace gpuscope::decode
