// Hashes a backlog of pieces on a second thread while the first stores them, since storing cannot be shared out.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "storage/blobs.h"

namespace gpuscope::capture {

class PieceHasher {
public:
    explicit PieceHasher(std::vector<storage::Bytes> pieces)
        : pieces_(std::move(pieces)), slots_(pieces_.size()), helper_([this] {
              // From the far end, so that the two threads meet once and neither waits before that.
              for (size_t i = pieces_.size(); i-- > 0 && hash(i);) continue;
          }) {}

    // Of each piece in turn.
    const storage::Blobs::Hash& next() {
        Slot& slot = slots_.at(taken_);
        if (!hash(taken_++)) slot.done.wait(false, std::memory_order_acquire);
        return slot.hash;
    }

private:
    struct Slot {
        std::atomic_flag claimed, done;
        storage::Blobs::Hash hash;
    };

    // False when the other thread has claimed it.
    bool hash(size_t index) {
        Slot& slot = slots_[index];
        if (slot.claimed.test_and_set()) return false;
        slot.hash = storage::Blobs::hashOf(pieces_[index]);
        slot.done.test_and_set(std::memory_order_release);
        slot.done.notify_one();
        return true;
    }

    std::vector<storage::Bytes> pieces_;
    std::vector<Slot> slots_;
    size_t taken_ = 0;
    std::jthread helper_;
};

}  // namespace gpuscope::capture
