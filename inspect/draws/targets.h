// The pictures that a pixel's history or an overlay follows, and from where on.
#pragma once

#include "inspect/session/session.h"

namespace gpuscope::inspect {

// The picture that is `wanted`, by its id or label, and the depth and stencil that go with it. By default that is the
// event's first colour target, or the picture that a swap or a read-back takes. Throws when there is none.
std::vector<replay::Binding> targetsOf(Session& session, const Event& event, const std::string& wanted);

// Of the binding's level.
std::array<uint32_t, 2> sizeOf(const replay::Binding& target);

// The call after the event before `from`, or by default after the frame before the event's.
uint64_t firstCallFrom(const Session& session, const Event& event, std::optional<EventId> from);

}  // namespace gpuscope::inspect
