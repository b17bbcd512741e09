// What the recorder hands messages to.
#pragma once

#include <vector>

#include "capture/channel/ring.h"
#include "storage/ids.h"

namespace gpuscope::capture {

struct Sender {
    uint32_t process;  // Numbered from 0 as they connect; an exec makes a new one.
    int pid;
    const RingHeader& ring;
};

struct Message {
    MessageKind kind;
    uint32_t thread;
    Bytes payload;  // Aligned to 8. It is written by the traced program: check every size.
    // The blobs of the thread's Piece messages since its last other message.
    std::span<const storage::BlobId> pieces;
};

class Sink {
public:
    virtual ~Sink() = default;

    // Every sink sees every message but Piece, inside a transaction.
    virtual void receive(const Sender& sender, const Message& message) = 0;
    // After the process's last message.
    virtual void ended(const Sender&) {}
    // Before each commit: write out whatever is held back.
    virtual void flush() {}
};

}  // namespace gpuscope::capture
