// Hands a ring's descriptor from a traced process to the recorder.
#pragma once

#include <string_view>

namespace gpuscope::capture {

// These return a descriptor, or -1 with errno set. Names are in the abstract namespace, so nothing is left on disk.
int listenForRings(std::string_view name);
// Sets `pid` to the sender's. Rings from other users are refused, unless the recorder runs as root.
int acceptRing(int listener, int& pid);

bool offerRing(std::string_view name, int ring);

}  // namespace gpuscope::capture
