// What happens when the program presents a frame: its picture may be sampled, and the overlay drawn over it.
#pragma once

#include "capture/guest/gl/context.h"

namespace gpuscope::capture {

// What a new surface holds is undefined, and shows wherever the program does not draw.
void recordFirstContents(const GlContext& context);

void beforePresenting(GlContext& context);
void afterPresenting(GlContext& context);

}  // namespace gpuscope::capture
