// What the GL type of a uniform means.
#pragma once

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct GlslType {
    std::string name;
    ValueKind kind = ValueKind::Opaque;
    uint32_t componentBytes = 4, rows = 1, columns = 1;
    uint32_t textureTarget = 0;  // Of a sampler or an image.
    bool isImage = false;
};

GlslType glslTypeOf(uint32_t type);

}  // namespace gpuscope::replay
