#include "capture/recorder/pieces_ahead.h"

#include <algorithm>
#include <cstring>

#include "capture/recorder/background.h"

namespace gpuscope::capture {
namespace {

// A smaller piece is done sooner than it is handed over.
constexpr size_t kSmallestHandedOver = 32 << 10;
// Enough to keep the threads busy, and little enough to be still in the cache at its turn.
constexpr size_t kMostStarted = 16, kMostLookedAt = 256;
constexpr size_t kSeenHashes = 1 << 14;

}  // namespace

PiecesAhead::~PiecesAhead() {
    for (const auto& [position, blob] : started_) blob.wait();
}

storage::NewBlob PiecesAhead::prepare(Bytes piece) {
    storage::NewBlob blob(piece);
    uint64_t key = 0;
    std::memcpy(&key, blob.hash.data(), sizeof key);
    if (seen_[key % kSeenHashes].exchange(key, std::memory_order_relaxed) != key) blob.packed.emplace(piece);
    return blob;
}

void PiecesAhead::lookAhead(const Ring& ring, uint64_t end) {
    if (seen_.empty()) seen_ = std::vector<std::atomic<uint64_t>>(kSeenHashes);
    for (size_t looked = 0; lookedUpTo_ < end && started_.size() < kMostStarted && looked < kMostLookedAt; ++looked) {
        const MessageHeader header = ring.headerAt(lookedUpTo_);
        if (messageSpace(header.size) > end - lookedUpTo_) return;
        if (header.kind == MessageKind::Piece && header.size >= kSmallestHandedOver)
            started_.emplace_back(lookedUpTo_, inBackground([this, piece = ring.payloadAt(lookedUpTo_, header)] {
                                      return prepare(piece);
                                  }));
        lookedUpTo_ += messageSpace(header.size);
    }
}

const storage::NewBlob& PiecesAhead::take(const Ring& ring, Bytes payload, uint64_t position, uint64_t end) {
    if (payload.size() < kSmallestHandedOver) return small_.emplace(payload);
    lookedUpTo_ = std::max(lookedUpTo_, position);
    // Several at a time, to wake the threads less often.
    if (started_.size() <= kMostStarted / 4) lookAhead(ring, end);
    // The program can write over a message between the two looks at it.
    if (started_.empty() || started_.front().first != position) return small_.emplace(payload);
    taken_ = std::move(started_.front().second);
    started_.pop_front();
    return taken_.get();
}

}  // namespace gpuscope::capture
