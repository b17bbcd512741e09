// A few words for each event from its call's arguments: a kernel's name, a count of vertices, a size.
#pragma once

#include "inspect/explore/outline.h"
#include "inspect/session/call_text.h"

namespace gpuscope::inspect {

// A launch's brief starts with its kernel's name: "matmul 64×64". Others are such as "36, 2 instances" or "256×256".
void addBriefs(Outline& outline, const Session& session, CallPrinter& printer);

}  // namespace gpuscope::inspect
