// OpenCL's mappings and shared virtual memory (SVM).
#pragma once

#include "api/cl.h"
#include "capture/guest/cl/extents.h"

namespace gpuscope::capture {

// `event` is null for a map that blocked.
void afterClMap(const Call& call, cl_event event);
void beforeClUnmap(Call& call);

void afterSvmAlloc(const Call& call);
void svmFreed(const void* address);
bool isSharedMemory(const void* address);

// Fine-grained SVM needs no map, so it is compared with a copy before commands that may read it.
bool usesFineGrainedSvm();
void recordSvmWrites();
void noteSvmArguments(const Call& call);
// What the command changes there is the device's work, and must not be taken for the program's.
void watchSvmUsedBy(const Call& call, cl_event event);

}  // namespace gpuscope::capture
