// One call of the program, and the record that is being built of it.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "api/function_ids.h"
#include "api/record.h"
#include "capture/channel/ring.h"

namespace gpuscope::capture {

using api::Fn;

// The Arguments are the program's, as recorded.
class Call : public api::Arguments {
public:
    Call(const api::Function& called, const uint64_t* arguments);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    // Memory that cannot all be read is cut short and marked kInPlace. Large data is sent at once as pieces, so the
    // thread must send nothing else between the first attachment and send().
    void attach(size_t parameter, const void* data, size_t size, uint8_t flags = 0);
    // Adds the NUL.
    void attachText(size_t parameter, const char* text, size_t length, uint8_t flags = 0);
    // The pointer is an address in the program, as opposed to an offset, but there is nothing to copy now.
    void attachAddress(size_t parameter) { attach(parameter, nullptr, 0, api::kInPlace); }
    void noteUnfaithful(std::string_view why) { attachText(api::kNoteParameter, why.data(), why.size()); }

    void flag(api::RecordFlag flag) { flags_ |= flag; }
    bool has(api::RecordFlag flag) const { return flags_ & flag; }
    void setResult(uint64_t result) { recorded_[function->arity] = result; }

    // Attachments go with the first send after them.
    void send(MessageKind kind);

private:
    std::byte* grow(size_t bytes);

    uint64_t recorded_[api::kMostSlots];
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
