// The traced process's end of the channel. Any thread may send; the order of sending is the order in the capture.
//
// The process connects at its first message, and a forked child connects anew. With no recorder, or once it has gone,
// messages are dropped and the program runs on.
#pragma once

#include <initializer_list>

#include "capture/channel/ring.h"

namespace gpuscope::capture {

bool channelOpen();

// The payload is the parts end to end, at most kLargestMessage bytes. Waits while the ring is full.
void sendMessage(MessageKind kind, std::initializer_list<Bytes> parts);

// The same for a call's record, quicker. The channel must have been opened.
void sendRecord(MessageKind kind, std::span<const uint64_t> words, Bytes rest);

// Sends data of any size as Piece messages of kPieceBytes, which this thread's next message should claim.
void sendPieces(Bytes data);

// Lets the recorder tell, after a crash, that this thread's last Call message had not returned.
void setInDriver(bool inside);

uint64_t recordedFileBytes();
uint64_t sentCalls();

template <class T>
Bytes bytesOf(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace gpuscope::capture
