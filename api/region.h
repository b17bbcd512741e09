// A box of bytes in host memory, as OpenCL's rectangles and images describe one.
#pragma once

#include <cstdint>

namespace gpuscope::api {

struct Region {
    uint64_t rowBytes = 0;
    uint64_t rows = 1;
    uint64_t slices = 1;
    uint64_t rowPitch = 0;
    uint64_t slicePitch = 0;

    // A pitch of 0 stands for tight packing.
    Region withDefaultPitches() const {
        const uint64_t row = rowPitch ? rowPitch : rowBytes;
        return {rowBytes, rows, slices, row, slicePitch ? slicePitch : row * rows};
    }

    uint64_t packedBytes() const { return rowBytes * rows * slices; }
    // From its first byte to its last.
    uint64_t spanBytes() const {
        return packedBytes() ? (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes : 0;
    }

    // visit(offset in memory, offset when packed)
    template <class Visit>
    void forEachRow(Visit visit) const {
        for (uint64_t z = 0; z < slices; ++z)
            for (uint64_t y = 0; y < rows; ++y) visit(z * slicePitch + y * rowPitch, (z * rows + y) * rowBytes);
    }
};

}  // namespace gpuscope::api
