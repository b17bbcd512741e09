// The calls of a capture, as numbered runs of opaque records.
#pragma once

#include <vector>

#include "storage/compression.h"
#include "storage/database.h"
#include "storage/ids.h"

namespace gpuscope::storage {

struct CallChunk {
    uint64_t firstCall = 0;
    uint64_t count = 0;
    std::vector<std::byte> records;

    bool holds(CallId call) const { return uint64_t(call) - firstCall < count; }
};

class CallChunks {
public:
    explicit CallChunks(const Database& database);

    uint64_t callCount() const;
    // Replaces a chunk with the same first call.
    void store(const CallChunk& chunk) { store(chunk, Packed(chunk.records)); }
    void store(const CallChunk& chunk, const Packed& records);
    // Reuses the chunk's memory. False when the capture has no such call.
    bool load(CallId call, CallChunk& chunk);

private:
    const Database& database_;
    Statement insert_, select_;
};

}  // namespace gpuscope::storage
