// How one call is encoded, in the channel and in a capture (docs/file-format.md).
//
// A record is a header, a slot for each argument and one for the result, and then attachments: the memory behind
// pointers. The layout depends on the C prototype alone, so better size rules never make an old capture unreadable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "api/function.h"
#include "api/slots.h"

namespace gpuscope::api {

using Bytes = std::span<const std::byte>;

enum RecordFlag : uint8_t {
    kNoEvent = 1 << 0,     // It went into a display list or a glBegin block, or it failed.
    kUnfinished = 1 << 1,  // It never returned, so it has no results.
    kWatched = 1 << 2,     // gpuscopeWatch calls follow, about the command that it enqueued.
    kAltered = 1 << 3,     // The program was shown a virtual chip's limits in place of the driver's answer.
    kTruncated = 1 << 4,   // It had more attachments than a record holds.
};

struct RecordHeader {
    uint32_t size;  // Of the whole record, a multiple of 8.
    uint16_t function;
    uint8_t slots;
    uint8_t flags;
    uint32_t thread;
    uint32_t context;  // The current GL context, numbered from 1 within the process; else 0.
};
static_assert(sizeof(RecordHeader) == 16);

enum AttachmentFlag : uint8_t {
    kInPieces = 1 << 0,  // The body is a blob id for each kAttachmentPiece bytes.
    kOutput = 1 << 1,    // As it was after the call.
    kChanged = 1 << 2,   // An output that the call is known to have written.
    kInPlace = 1 << 3,   // The driver uses this memory after the call, or more of it than is here.
    kListItem = 1 << 4,  // The target of the next pointer in an array of pointers.
    kNullItem = 1 << 5,
};

constexpr size_t kAttachmentPiece = size_t{512} << 10;
// In place of a parameter: text that says why the call is not recorded faithfully.
constexpr uint8_t kNoteParameter = 0xff;

struct AttachmentHeader {
    uint64_t size : 48;
    uint64_t parameter : 8;  // The arity stands for the result.
    uint64_t flags : 8;

    size_t pieces() const { return flags & kInPieces ? (size + kAttachmentPiece - 1) / kAttachmentPiece : 0; }
    size_t bodyBytes() const { return flags & kInPieces ? pieces() * 8 : (size_t(size) + 7) & ~size_t{7}; }
};
static_assert(sizeof(AttachmentHeader) == 8);

class Attachment {
public:
    explicit Attachment(const std::byte* at) : at_(at) {}

    const AttachmentHeader& header() const { return *reinterpret_cast<const AttachmentHeader*>(at_); }
    size_t size() const { return header().size; }
    size_t parameter() const { return header().parameter; }
    bool has(AttachmentFlag flag) const { return header().flags & flag; }
    // Empty when it is in pieces.
    Bytes inlineData() const { return {at_ + 8, has(kInPieces) ? 0 : size()}; }
    std::span<const int64_t> blobs() const { return {reinterpret_cast<const int64_t*>(at_ + 8), header().pieces()}; }

    // It is its own iterator.
    const Attachment& operator*() const { return *this; }
    void operator++() { at_ += 8 + header().bodyBytes(); }
    bool operator==(const Attachment&) const = default;

private:
    const std::byte* at_;
};

struct Attachments {
    Bytes bytes;

    Attachment begin() const { return Attachment(bytes.data()); }
    Attachment end() const { return Attachment(bytes.data() + bytes.size()); }
    bool wellFormed() const {
        for (Bytes rest = bytes; !rest.empty();) {
            if (rest.size() < 8) return false;
            const size_t size = 8 + Attachment(rest.data()).header().bodyBytes();
            if (size > rest.size()) return false;
            rest = rest.subspan(size);
        }
        return true;
    }
};

// A function with its argument slots, wherever those are.
struct Arguments {
    const Function* function;
    const uint64_t* slots;

    Fn canonical() const { return function->canonical; }

    template <class T = uint64_t>
    T at(size_t index) const {
        return fromSlot<T>(slots[index]);
    }
    template <class T = uint64_t>
    T named(std::string_view name, T absent = {}) const {
        const int index = function->indexOf(name);
        return index < 0 ? absent : at<T>(index);
    }
    template <class T = uint64_t>
    T result() const {
        return at<T>(function->arity);
    }
};

class Record {
public:
    // Whether a well-formed record starts `bytes`, which are aligned to 8.
    static bool startsWithOne(Bytes bytes) {
        if (bytes.size() < sizeof(RecordHeader)) return false;
        const Record record(bytes.data());
        const RecordHeader& header = record.header();
        const size_t fixed = sizeof header + header.slots * size_t{8};
        if (header.size % 8 || header.size > bytes.size() || header.size < fixed || header.slots == 0) return false;
        return header.size == fixed || record.attachments().wellFormed();
    }

    explicit Record(const std::byte* at) : at_(at) {}

    const RecordHeader& header() const { return *reinterpret_cast<const RecordHeader*>(at_); }
    bool has(RecordFlag flag) const { return header().flags & flag; }
    Bytes bytes() const { return {at_, header().size}; }
    const uint64_t* slots() const { return reinterpret_cast<const uint64_t*>(at_ + sizeof(RecordHeader)); }
    Attachments attachments() const { return {bytes().subspan(sizeof(RecordHeader) + header().slots * size_t{8})}; }

    std::optional<Attachment> attachment(size_t parameter) const {
        for (const Attachment& candidate : attachments())
            if (candidate.parameter() == parameter) return candidate;
        return std::nullopt;
    }

private:
    const std::byte* at_;
};

inline std::string asString(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// The characters of a Text attachment, without its NUL.
inline std::string_view asText(Bytes bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return text.substr(0, text.find('\0'));
}

}  // namespace gpuscope::api
