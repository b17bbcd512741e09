// How much memory stands behind those of OpenCL's pointers whose size is more than a count.
#pragma once

#include "api/region.h"
#include "capture/guest/call.h"

namespace gpuscope::capture {

struct HostRange {
    const std::byte* address = nullptr;
    api::Region region;

    bool overlaps(const HostRange& other) const {
        return address < other.address + other.region.spanBytes() && other.address < address + region.spanBytes();
    }
};

// The host memory of a read, write or map whose pointer is `pointer`.
HostRange hostRangeOf(const Call& call, const void* pointer);

bool isBlocking(const Call& call);

void attachClInput(Call& call, size_t parameter);

}  // namespace gpuscope::capture
