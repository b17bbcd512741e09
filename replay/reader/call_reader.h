// Reads a capture's calls in order, from any place.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/record.h"
#include "storage/call_chunks.h"
#include "storage/capture_file.h"

namespace gpuscope::replay {

// `function` is null when this build's tables lack it. It is valid until the reader moves.
struct RecordedCall : api::Arguments {
    uint64_t number;
    api::Record record;
};

class CallReader {
public:
    explicit CallReader(storage::CaptureFile& file);

    uint64_t callCount() const { return count_; }
    uint64_t position() const { return position_; }
    void seek(uint64_t call);

    // Null at the end.
    const RecordedCall* next() {
        if (rest_.empty() && !loadChunk()) return nullptr;
        const api::Record record(rest_.data());
        if (!api::Record::startsWithOne(rest_) || record.header().function >= functions_.size()) damaged();
        current_.function = functions_[record.header().function];
        if (current_.function && current_.function->arity + 1 != record.header().slots) damaged();
        current_.slots = record.slots();
        current_.number = position_++;
        current_.record = record;
        rest_ = rest_.subspan(record.header().size);
        return &current_;
    }

    std::string_view functionName(const RecordedCall& call) const { return names_[call.record.header().function]; }
    uint32_t processOf(const RecordedCall& call) const;

    // An attachment's bytes. Those in pieces are put together in `spare`.
    api::Bytes data(api::Attachment attachment, std::vector<std::byte>& spare);
    // Of a parameter's first attachment; empty when it has none.
    api::Bytes data(const RecordedCall& call, size_t parameter, std::vector<std::byte>& spare);
    // The text of a parameter; for a list, all its strings end to end.
    std::string text(const RecordedCall& call, size_t parameter);

private:
    bool loadChunk();
    [[noreturn]] void damaged() const;

    storage::CaptureFile& file_;
    storage::CallChunks chunks_;
    uint64_t count_;
    std::vector<const api::Function*> functions_;  // By the file's ids.
    std::vector<std::string> names_;
    std::vector<uint32_t> processByThread_;
    storage::CallChunk chunk_;
    api::Bytes rest_;
    RecordedCall current_{{}, 0, api::Record(nullptr)};
    uint64_t position_ = 0;
};

}  // namespace gpuscope::replay
