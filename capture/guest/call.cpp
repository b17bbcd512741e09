#include "capture/guest/call.h"

#include <cstring>
#include <string>

#include "capture/guest/pointers.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

static_assert(kPieceBytes == api::kAttachmentPiece);

// Above this, finding repeats by hash pays for the blob's row.
constexpr size_t kLargestInline = 4096;

}  // namespace

std::byte* Call::grow(size_t bytes) {
    const size_t at = std::exchange(attached_, attached_ + bytes);
    if (attached_ <= sizeof small_) return small_ + at;
    if (large_.empty()) large_.assign(small_, small_ + at);
    large_.resize(attached_);
    return large_.data() + at;
}

void Call::attach(size_t parameter, const void* data, size_t size, uint8_t flags) {
    const size_t readable = readableBytes(data, size);
    attachReadable(parameter, data, readable, readable < size ? flags | api::kInPlace : flags);
}

void Call::attachReadable(size_t parameter, const void* data, size_t size, uint8_t flags) {
    if (size > kLargestInline || (size > 8 && attached_ > kLargestMessage / 4)) flags |= api::kInPieces;
    const api::AttachmentHeader header{size, uint8_t(parameter), flags};
    const size_t body = header.bodyBytes();
    if (attached_ + body > kLargestMessage - 4096) {
        flags_ |= api::kTruncated;
        return;
    }
    std::byte* out = grow(sizeof header + body);
    std::memcpy(out, &header, sizeof header);
    out += sizeof header;
    if (flags & api::kInPieces) {
        std::memset(out, 0, body);  // The recorder fills in the blob ids.
        sendPieces({static_cast<const std::byte*>(data), size});
    } else if (size) {
        std::memset(out + body - 8, 0, 8);
        std::memcpy(out, data, size);
    }
}

void Call::attachText(size_t parameter, const char* text, size_t length, uint8_t flags) {
    const std::string terminated(text, readableBytes(text, length));
    attachReadable(parameter, terminated.c_str(), terminated.size() + 1, flags);
}

void recordOwnCall(Fn id, std::initializer_list<uint64_t> arguments) {
    if (!channelOpen()) return;
    Call call(api::function(id), arguments.begin());
    attachInputs(call);
    call.send(MessageKind::Call);
}

}  // namespace gpuscope::capture
