#include "storage/call_chunks.h"

#include <fmt/core.h>

#include <stdexcept>

namespace gpuscope::storage {

CallChunks::CallChunks(const Database& database)
    : database_(database),
      insert_(database.prepare("INSERT OR REPLACE INTO call_chunks VALUES (?, ?, ?, ?)")),
      select_(database.prepare(
          "SELECT first_call, count, size, data FROM call_chunks WHERE first_call <= ? ORDER BY 1 DESC LIMIT 1")) {}

uint64_t CallChunks::callCount() const {
    return database_.value<uint64_t>("SELECT first_call + count FROM call_chunks ORDER BY first_call DESC LIMIT 1")
        .value_or(0);
}

void CallChunks::store(const CallChunk& chunk, const Packed& records) {
    insert_.run(chunk.firstCall, chunk.count, chunk.records.size(), records.bytes());
}

bool CallChunks::load(CallId call, CallChunk& chunk) {
    if (!select_.with(call).step()) return false;
    chunk.firstCall = select_.get<uint64_t>(0);
    chunk.count = select_.get<uint64_t>(1);
    const auto size = select_.get<size_t>(2);
    bool whole = size <= kLargestPacked && chunk.count <= size;
    if (whole && chunk.holds(call)) {
        chunk.records.resize(size);
        whole = unpack(select_.get<Bytes>(3), chunk.records);
    } else {
        chunk.count = 0;
    }
    select_.reset();
    if (!whole) {
        chunk.count = 0;
        throw std::runtime_error(fmt::format("the capture is damaged: calls from {} are unreadable", chunk.firstCall));
    }
    return chunk.holds(call);
}

}  // namespace gpuscope::storage
