// Records the headers that an OpenCL program includes, so that it builds again on a machine that lacks them.
#pragma once

#include "capture/guest/call.h"

namespace gpuscope::capture {

// Before clBuildProgram or clCompileProgram.
void recordIncludedFiles(const Call& call);

}  // namespace gpuscope::capture
