// Asks the driver what a linked GL program contains.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "api/gl_features.h"

namespace gpuscope::api {

struct GlActiveVariable {
    std::string name;
    uint32_t type = 0;
    int count = 0;
    int location = -1;
};

int glProgramInteger(uint32_t program, uint32_t name);
// In the order of their indices.
std::vector<GlActiveVariable> glActiveUniforms(uint32_t program);
std::vector<GlActiveVariable> glActiveAttributes(uint32_t program);
std::vector<std::string> glBlockNames(const GlFeatures& features, uint32_t program, uint32_t interface);
int glUniformInteger(uint32_t program, uint32_t index, uint32_t name);

// What a driver chooses when it links, and another driver may choose differently.
struct GlLayoutEntry {
    enum class Kind : char { Uniform = 'u', Attribute = 'a', UniformBlock = 'b', StorageBlock = 's', Offset = 'o' };

    Kind kind;
    int value;  // A location, an index, or a block member's byte offset.
    int count;
    std::string name;
};

std::vector<GlLayoutEntry> glProgramLayout(const GlFeatures& features, uint32_t program);

// The text of gpuscopeProgramLayout: a line "kind value count name" for each entry.
std::string layoutText(const std::vector<GlLayoutEntry>& layout);
std::vector<GlLayoutEntry> parseLayout(std::string_view text);

}  // namespace gpuscope::api
