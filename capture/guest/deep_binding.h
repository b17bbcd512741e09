// Reaches plugins that are opened with RTLD_DEEPBIND, which bind to their own libGL and pass a preloaded library by.
//
// Their relocations are pointed at the guest when the program next looks a symbol up in them. Dropping the flag
// instead would bring back the clashes of symbols that it was given to avoid.
#pragma once

namespace gpuscope::capture {

void noteDeepBinding();
void rebindDeepBoundLibraries(void* handle);

}  // namespace gpuscope::capture
