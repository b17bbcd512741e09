// The recorder's end of one process's channel.
#pragma once

#include <unordered_map>
#include <vector>

#include "capture/recorder/file_descriptor.h"
#include "capture/recorder/pieces_ahead.h"
#include "capture/recorder/sink.h"
#include "storage/blobs.h"

namespace gpuscope::capture {

class Source {
public:
    Source(const FileDescriptor& ring, uint32_t process, int pid);
    ~Source();
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    // Hands over what had been published when it was called, and returns how many bytes that was.
    size_t drain(storage::Blobs& blobs, const std::vector<Sink*>& sinks);
    bool exited() const;

    Sender sender() const { return {process_, pid_, ring_.header()}; }
    RingHeader& header() { return ring_.header(); }

private:
    Ring ring_;
    uint32_t process_;
    int pid_;
    FileDescriptor exitWatch_;
    uint64_t consumed_ = 0;
    std::optional<PiecesAhead> ahead_{std::in_place};
    std::unordered_map<uint32_t, std::vector<storage::BlobId>> piecesByThread_;
};

}  // namespace gpuscope::capture
