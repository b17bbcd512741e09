// Hashes and compresses the large Piece messages of a ring in the background, before their turn comes.
#pragma once

#include <deque>
#include <future>
#include <vector>

#include "capture/channel/ring.h"
#include "storage/blobs.h"

namespace gpuscope::capture {

class PiecesAhead {
public:
    PiecesAhead() = default;
    // Waits for the work on the ring's memory.
    ~PiecesAhead();
    PiecesAhead(const PiecesAhead&) = delete;
    PiecesAhead& operator=(const PiecesAhead&) = delete;

    // For each Piece in turn. It has this `payload`, and its message is at `position`; the ring is filled up to `end`.
    // The result is valid until the next.
    const storage::NewBlob& take(const Ring& ring, Bytes payload, uint64_t position, uint64_t end);

private:
    void lookAhead(const Ring& ring, uint64_t end);
    storage::NewBlob prepare(Bytes piece);

    std::deque<std::pair<uint64_t, std::shared_future<storage::NewBlob>>> started_;  // By position.
    std::shared_future<storage::NewBlob> taken_;
    std::optional<storage::NewBlob> small_;
    uint64_t lookedUpTo_ = 0;
    // Some of the hashes so far, to spare a repeat its compression. A wrong guess costs only time.
    std::vector<std::atomic<uint64_t>> seen_;
};

}  // namespace gpuscope::capture
