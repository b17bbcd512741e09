// Which of an event's resources are drawn to.
#pragma once

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

inline bool isTarget(const Binding& binding) {
    return binding.role >= Role::ColorTarget && binding.role <= Role::StencilTarget;
}

// A picture that OpenGL drew has its first row at the bottom. `binding` may be null.
inline bool isBottomUp(const std::string& resource, const Binding* binding) {
    return (binding && isTarget(*binding)) || resource.starts_with("window:") || resource.starts_with("renderbuffer:");
}

}  // namespace gpuscope::replay
