// Records what the program writes to, and reads from, memory that it shares with a driver.
#pragma once

#include <memory>

#include "api/region.h"
#include "capture/guest/call.h"

namespace gpuscope::capture {

// `what` is gpuscopeWritten or gpuscopeObserved.
void recordMemory(Fn what, const void* address, const api::Region& region);

// Finds changes to memory that the driver may use at any time, by comparing it with a copy. Page faults would be
// cheaper for large, quiet ranges, but break programs that handle SIGSEGV or pass the memory to a system call.
class Shadow {
public:
    // Records the present contents as written when `recordFirst`: replay's would otherwise be undefined.
    Shadow(const void* address, size_t size, bool recordFirst);

    void recordChanges(Fn what);

private:
    void record(Fn what, size_t begin, size_t end);

    const std::byte* address_;
    size_t size_;
    std::unique_ptr<std::byte[]> copy_;
};

}  // namespace gpuscope::capture
