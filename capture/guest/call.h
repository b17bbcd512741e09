// One call of the program, and the record that is being built of it.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "api/function_ids.h"
#include "api/record.h"
#include "capture/channel/sender.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {

using api::Fn;

// The Arguments are the program's, as recorded.
class Call : public api::Arguments {
public:
    Call(const api::Function& called, const uint64_t* arguments) : Arguments{&called, words_ + kHeaderWords} {
        // A loop that the compiler cannot turn into memcpy: wide loads of slots that were just stored one by one stall.
        for (size_t i = 0; i <= called.arity; ++i)
            words_[kHeaderWords + i] = static_cast<const volatile uint64_t*>(arguments)[i];
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    // Memory that cannot all be read is cut short and marked kInPlace. Large data is sent at once as pieces, so the
    // thread must send nothing else between the first attachment and send().
    void attach(size_t parameter, const void* data, size_t size, uint8_t flags = 0);
    // For memory that is known to be readable.
    void attachReadable(size_t parameter, const void* data, size_t size, uint8_t flags = 0);
    // Adds the NUL.
    void attachText(size_t parameter, const char* text, size_t length, uint8_t flags = 0);
    // The pointer is an address in the program, as opposed to an offset, but there is nothing to copy now.
    void attachAddress(size_t parameter) { attach(parameter, nullptr, 0, api::kInPlace); }
    void noteUnfaithful(std::string_view why) { attachText(api::kNoteParameter, why.data(), why.size()); }

    void flag(api::RecordFlag flag) { flags_ |= flag; }
    bool has(api::RecordFlag flag) const { return flags_ & flag; }
    void setResult(uint64_t result) { words_[kHeaderWords + function->arity] = result; }

    // Attachments go with the first send after them.
    void send(MessageKind kind) {
        const uint64_t slotCount = function->arity + 1, wordCount = kHeaderWords + slotCount;
        // An api::RecordHeader, put together in registers. The recorder fills in the thread.
        words_[0] =
            (wordCount * 8 + attached_) | uint64_t(function->id) << 32 | slotCount << 48 | uint64_t(flags_) << 56;
        words_[1] = uint64_t(function->api == api::Api::Cl ? 0 : thisThread.contextId) << 32;
        sendRecord(kind, {words_, wordCount}, {large_.empty() ? small_ : large_.data(), attached_});
        attached_ = 0;
        large_.clear();
    }

private:
    std::byte* grow(size_t bytes);

    static constexpr size_t kHeaderWords = sizeof(api::RecordHeader) / 8;

    uint64_t words_[kHeaderWords + api::kMostSlots];
    uint8_t flags_ = 0;
    size_t attached_ = 0;
    alignas(8) std::byte small_[512];
    std::vector<std::byte> large_;
};

void recordOwnCall(Fn id, std::initializer_list<uint64_t> arguments);

// Records one of the calls of api/rules/gpuscope.h.in.
template <class... Values>
void recordOwn(Fn id, Values... values) {
    recordOwnCall(id, {api::toSlot(values)..., 0});
}

}  // namespace gpuscope::capture
