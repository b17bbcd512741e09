// Appends call records to a capture, and indexes them.
#pragma once

#include <deque>
#include <future>

#include "capture/recorder/call_index.h"
#include "storage/call_chunks.h"

namespace gpuscope::capture {

class CallWriter {
public:
    explicit CallWriter(storage::CaptureFile& file, uint64_t firstFrame = 0)
        : chunks_(file.database()), index_(file, firstFrame) {}
    ~CallWriter();
    CallWriter(const CallWriter&) = delete;
    CallWriter& operator=(const CallWriter&) = delete;

    // The record has this build's function id, and is stored with `thread` and with `pieces`, if any, as the blobs of
    // its attachments. Returns the call's number. Throws for a malformed record.
    uint64_t append(api::Bytes record, uint32_t process, uint32_t thread, std::span<const storage::BlobId> pieces = {});
    void setResult(uint64_t call, uint64_t result);
    void flush();

    CallIndex& index() { return index_; }

private:
    struct Sealed {
        storage::CallChunk chunk;
        std::shared_future<storage::Packed> records;
    };

    void seal();
    void storeSealed(size_t left);

    storage::CallChunks chunks_;
    storage::CallChunk chunk_;
    std::deque<Sealed> sealed_;     // Being compressed.
    std::vector<std::byte> spare_;  // The memory of the last that was stored.
    CallIndex index_;
};

// These work on records in memory that the caller owns.
api::Record checkedRecord(api::Bytes bytes);
void fillInPieces(api::Attachments attachments, std::span<const storage::BlobId> pieces);
inline api::RecordHeader& headerOf(std::byte* record) { return *reinterpret_cast<api::RecordHeader*>(record); }
inline uint64_t& resultOf(std::byte* record) {
    return reinterpret_cast<uint64_t*>(record + sizeof(api::RecordHeader))[headerOf(record).slots - 1];
}

}  // namespace gpuscope::capture
