// Makes a recorded call callable: memory behind its pointers, room for its outputs, and this run's names.
#pragma once

#include <array>
#include <deque>

#include "replay/reader/call_reader.h"
#include "replay/worker/address_space.h"
#include "replay/worker/verifier.h"

namespace gpuscope::replay {

// What a process's players share.
struct Playback {
    CallReader& reader;
    Verifier& verifier;
    const Request& mode;
    AddressSpace memory;
};

class Translator {
public:
    virtual uint64_t translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) = 0;
    // The call has made an object.
    virtual void define(const api::Parameter& parameter, uint64_t recorded, uint64_t actual) = 0;

protected:
    ~Translator() = default;
};

// Reused from call to call. Its Arguments are those that the driver gets, and after invoke() its result.
class LiveCall : public api::Arguments {
public:
    LiveCall(Playback& playback, Translator& translator)
        : Arguments{nullptr, slots_}, playback_(playback), translator_(translator) {}
    LiveCall(const LiveCall&) = delete;
    LiveCall& operator=(const LiveCall&) = delete;

    // False for a query that cannot be made and does not matter. Throws for any other call that cannot be made.
    bool prepare(const RecordedCall& call);
    void invoke();
    void defineResults(const RecordedCall& call);

    template <class T>
    void set(size_t index, T value) {
        slots_[index] = api::toSlot(value);
    }
    // An input that may be changed before the call.
    std::span<std::byte> editable(const RecordedCall& call, size_t index);

    struct Output {
        api::Bytes recorded, replayed;
    };
    // For verification. Nothing when the call wrote nothing there, which is a mismatch if the program's call did.
    std::optional<Output> output(const RecordedCall& call, api::Attachment attachment);

private:
    void bindInput(const RecordedCall& call, api::Attachment attachment);
    void bindOutput(const RecordedCall& call, api::Attachment attachment);

    Playback& playback_;
    Translator& translator_;
    uint64_t slots_[api::kMostSlots] = {};
    std::array<std::vector<std::byte>, api::kMostSlots> buffers_;
    std::array<std::vector<const void*>, api::kMostSlots> lists_;
    std::deque<std::vector<std::byte>> items_;
    std::vector<std::byte> spare_;
};

}  // namespace gpuscope::replay
