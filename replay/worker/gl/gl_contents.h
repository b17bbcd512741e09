// Describes and reads GL resources. All of it runs in a share group's inspector context.
#pragma once

#include "replay/worker/gl/gl_player.h"

namespace gpuscope::replay {

// These two need the inspector to be current. What does not exist has an id and nothing else.
Resource describeGlResource(GlContext& context, const std::string& id);
std::vector<std::byte> readGlBuffer(GlContext& context, const Resource& buffer, uint64_t offset, uint64_t size);

// Attaches a target's level and layer to the framebuffer that is bound for reading. The inspector must be current.
void attachGlImage(GlContext& context, const Binding& image, GLenum attachment);

Contents readGlContents(GlPlayer& player, uint32_t contextId, const ContentsRequest& request);

}  // namespace gpuscope::replay
