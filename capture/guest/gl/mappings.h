// Follows mapped GL buffers, and records what passes through them.
#pragma once

#include "capture/guest/call.h"
#include "capture/guest/gl/context.h"

namespace gpuscope::capture {

// Each takes the calls that name the buffer and those that name its target.
void beforeMap(Call& call);
void afterMap(const Call& call, const GlContext& context);
void beforeFlushMapped(const Call& call, const GlContext& context);
void beforeUnmap(Call& call, const GlContext& context);
// New storage or deletion ends a mapping without an unmap.
void beforeNewStorage(const Call& call, const GlContext& context);
void beforeDeleteBuffers(const Call& call, const GlContext& context);
void forgetMappings(uint32_t shareGroup);

// Before the GPU may read persistent mappings.
void recordPersistentWrites(const GlContext& context);
// After all of the GPU's work is done.
void recordPersistentReads(const GlContext& context);

}  // namespace gpuscope::capture
