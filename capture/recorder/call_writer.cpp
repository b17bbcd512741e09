#include "capture/recorder/call_writer.h"

#include <cstring>
#include <stdexcept>
#include <utility>

#include "capture/recorder/background.h"

namespace gpuscope::capture {
namespace {

// Small enough that a seek costs a fraction of a millisecond, and that compression works within the cache.
constexpr size_t kChunkBytes = 256 << 10;
constexpr size_t kMostSealed = 4;

[[noreturn]] void malformed() {
    throw std::runtime_error("a call's record is malformed; the program may have written over gpuscope's memory");
}

}  // namespace

api::Record checkedRecord(api::Bytes bytes) {
    const api::Record record(bytes.data());
    if (!api::Record::startsWithOne(bytes) || record.header().size != bytes.size() ||
        record.header().function >= api::kFunctionCount ||
        record.header().slots != api::kFunctions[record.header().function].arity + 1)
        malformed();
    return record;
}

void fillInPieces(api::Attachments attachments, std::span<const storage::BlobId> pieces) {
    if (pieces.empty()) return;
    for (const api::Attachment& attachment : attachments) {
        const std::span<const int64_t> room = attachment.blobs();
        if (room.size() > pieces.size()) malformed();
        if (!room.empty()) std::memcpy(const_cast<int64_t*>(room.data()), pieces.data(), room.size_bytes());
        pieces = pieces.subspan(room.size());
    }
}

CallWriter::~CallWriter() {
    for (const Sealed& sealed : sealed_)
        if (sealed.records.valid()) sealed.records.wait();
}

uint64_t CallWriter::append(api::Bytes bytes, uint32_t process, uint32_t thread,
                            std::span<const storage::BlobId> pieces) {
    if (chunk_.records.size() >= kChunkBytes) seal();
    const size_t at = chunk_.records.size();
    // Looked at where it is, since loads from a fresh copy stall.
    api::Record record = checkedRecord(bytes);
    chunk_.records.insert(chunk_.records.end(), bytes.begin(), bytes.end());
    if (!pieces.empty()) record = api::Record(&chunk_.records[at]);
    headerOf(&chunk_.records[at]).thread = thread;
    fillInPieces(record.attachments(), pieces);
    const uint64_t call = chunk_.firstCall + chunk_.count++;
    index_.add(call, process, thread, api::kFunctions[record.header().function], record);
    return call;
}

void CallWriter::setResult(uint64_t call, uint64_t result) {
    storage::CallChunk sealed;
    const bool open = chunk_.holds(storage::CallId{call});
    if (!open) storeSealed(0);
    if (!open && !chunks_.load(storage::CallId{call}, sealed)) return;
    storage::CallChunk& chunk = open ? chunk_ : sealed;
    std::byte* record = chunk.records.data();
    for (uint64_t i = chunk.firstCall; i < call; ++i) record += headerOf(record).size;
    resultOf(record) = result;
    if (!open) chunks_.store(chunk);
}

void CallWriter::storeSealed(size_t left) {
    for (; sealed_.size() > left; sealed_.pop_front()) {
        Sealed& oldest = sealed_.front();
        chunks_.store(oldest.chunk, oldest.records.get());
        spare_ = std::move(oldest.chunk.records);
    }
}

void CallWriter::seal() {
    storeSealed(kMostSealed - 1);
    spare_.clear();
    Sealed& sealed = sealed_.emplace_back();
    sealed.chunk = std::exchange(chunk_, {chunk_.firstCall + chunk_.count, 0, std::exchange(spare_, {})});
    sealed.records =
        inBackground([records = storage::Bytes(sealed.chunk.records)] { return storage::Packed(records); });
}

void CallWriter::flush() {
    storeSealed(0);
    if (chunk_.count) chunks_.store(chunk_);
    chunk_.firstCall += std::exchange(chunk_.count, 0);
    chunk_.records.clear();
    index_.flush();
}

}  // namespace gpuscope::capture
