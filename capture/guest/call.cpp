#include "capture/guest/call.h"

#include <cstring>
#include <string>

#include "capture/channel/sender.h"
#include "capture/guest/pointers.h"
#include "capture/guest/readable.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

static_assert(kPieceBytes == api::kAttachmentPiece);

// Above this, finding repeats by hash pays for the blob's row.
constexpr size_t kLargestInline = 4096;

}  // namespace

Call::Call(const api::Function& called, const uint64_t* arguments) : Arguments{&called, recorded_} {
    // A loop that the compiler cannot turn into memcpy: wide loads of slots that were just stored one by one stall.
    for (size_t i = 0; i <= called.arity; ++i) recorded_[i] = static_cast<const volatile uint64_t*>(arguments)[i];
}

std::byte* Call::grow(size_t bytes) {
    const size_t at = std::exchange(attached_, attached_ + bytes);
    if (attached_ <= sizeof small_) return small_ + at;
    if (large_.empty()) large_.assign(small_, small_ + at);
    large_.resize(attached_);
    return large_.data() + at;
}

void Call::attach(size_t parameter, const void* data, size_t size, uint8_t flags) {
    if (const size_t readable = readableBytes(data, size); readable < size) {
        size = readable;
        flags |= api::kInPlace;
    }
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
    attach(parameter, terminated.c_str(), terminated.size() + 1, flags);
}

void Call::send(MessageKind kind) {
    const size_t slotCount = function->arity + 1;
    const api::RecordHeader header{
        uint32_t(sizeof header + slotCount * 8 + attached_),     uint16_t(function->id), uint8_t(slotCount), flags_, 0,
        function->api == api::Api::Cl ? 0 : thisThread.contextId};
    sendMessage(kind, {bytesOf(header), std::as_bytes(std::span(recorded_, slotCount)),
                       Bytes(large_.empty() ? small_ : large_.data(), attached_)});
    attached_ = 0;
    large_.clear();
}

void recordOwnCall(Fn id, std::initializer_list<uint64_t> arguments) {
    Call call(api::function(id), arguments.begin());
    attachInputs(call);
    call.send(MessageKind::Call);
}

}  // namespace gpuscope::capture
