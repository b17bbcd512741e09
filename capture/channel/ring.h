// The shared memory through which one traced process sends messages to the recorder.
//
// The process makes a memfd and passes it over the recorder's socket. What it has published stays readable however it
// dies. Guest and recorder come from one build, so nothing here is a stored format.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace gpuscope::capture {

using Bytes = std::span<const std::byte>;

// Holds the recorder's pid, a colon, and the rest of the name of its abstract socket.
constexpr const char* kChannelVariable = "GPUSCOPE_CHANNEL";

constexpr size_t kRingBytes = size_t{16} << 20;
constexpr size_t kLargestMessage = size_t{4} << 20;
constexpr size_t kPieceBytes = size_t{512} << 10;
constexpr size_t kThreadSlots = 4096;

enum class MessageKind : uint8_t {
    Hello,      // The process's command line.
    Piece,      // Part of some large data, stored as a blob for the thread's next message to claim.
    Call,       // A whole call record, sent before the driver runs it.
    Result,     // Of the thread's last Call, when it is not 0.
    CallEnter,  // The inputs of a call that has results.
    CallLeave,  // Its results.
    Bookmark,   // Marks the current frame.
    Driver,     // From the DRM hook, which has its own kinds inside.
};

struct MessageHeader {
    uint32_t size : 24;  // Of the payload, which is padded to 8 bytes.
    MessageKind kind : 8;
    uint32_t thread;  // Numbered from 0 within the process.
};
static_assert(sizeof(MessageHeader) == 8);

constexpr size_t messageSpace(size_t payload) { return sizeof(MessageHeader) + ((payload + 7) & ~size_t{7}); }

struct alignas(64) ThreadSlot {
    // 1 + the thread's number while it is in the driver for its last Call message, else 0.
    std::atomic<uint32_t> inDriver;
};

struct RingHeader {
    alignas(64) std::atomic<uint64_t> written;
    alignas(64) std::atomic<uint64_t> consumed;
    std::atomic<bool> closed;          // The recorder takes no more.
    std::atomic<uint64_t> fileBytes;   // The capture's size so far, for the overlay.
    ThreadSlot threads[kThreadSlots];  // By thread number, modulo their count.
};

// The data is mapped twice in a row, so a message that wraps is still one span.
class Ring {
public:
    static constexpr size_t kHeaderBytes = (sizeof(RingHeader) + 0xffff) & ~size_t{0xffff};
    static constexpr size_t kFileBytes = kHeaderBytes + kRingBytes;

    bool map(int fd);
    void unmap();

    bool mapped() const { return base_ != nullptr; }
    RingHeader& header() const { return *reinterpret_cast<RingHeader*>(base_); }
    std::byte* at(uint64_t position) const { return base_ + kHeaderBytes + position % kRingBytes; }
    MessageHeader headerAt(uint64_t position) const { return *reinterpret_cast<const MessageHeader*>(at(position)); }
    Bytes payloadAt(uint64_t position, MessageHeader header) const {
        return {at(position) + sizeof header, header.size};
    }

private:
    std::byte* base_ = nullptr;
};

}  // namespace gpuscope::capture
