#include "capture/recorder/call_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace gpuscope::capture {
namespace {

// Small enough that a seek costs a fraction of a millisecond, and that compression works within the cache.
constexpr size_t kChunkBytes = 256 << 10;

[[noreturn]] void corrupt(const Sender& sender) {
    throw std::runtime_error(fmt::format("process {} wrote over gpuscope's channel", sender.pid));
}

api::Record parse(const Sender& sender, Bytes bytes) {
    const std::optional<api::Record> record = api::Record::parse(bytes);
    if (!record || record->header().size != bytes.size() || record->header().function >= api::kFunctionCount ||
        record->header().slots != api::kFunctions[record->header().function].arity + 1)
        corrupt(sender);
    return *record;
}

api::RecordHeader& headerOf(std::byte* record) { return *reinterpret_cast<api::RecordHeader*>(record); }

uint64_t& resultOf(std::byte* record) {
    return reinterpret_cast<uint64_t*>(record + sizeof(api::RecordHeader))[headerOf(record).slots - 1];
}

// The guest has left room for the ids. `attachments` is in memory that the sink owns.
void fillInPieces(const Sender& sender, api::Attachments attachments, std::span<const storage::BlobId> pieces) {
    for (const api::Attachment& attachment : attachments) {
        const std::span<const int64_t> room = attachment.blobs();
        if (room.size() > pieces.size()) corrupt(sender);
        if (!room.empty()) std::memcpy(const_cast<int64_t*>(room.data()), pieces.data(), room.size_bytes());
        pieces = pieces.subspan(room.size());
    }
}

}  // namespace

CallSink::CallSink(storage::CaptureFile& file, std::optional<uint64_t> lastFrame)
    : file_(file), chunks_(file.database()), index_(file), lastFrame_(lastFrame) {}

CallSink::Thread& CallSink::threadOf(const Sender& sender, uint32_t number) {
    const uint64_t key = uint64_t(sender.process) << 32 | number;
    if (recentThread_.first == key) return *recentThread_.second;
    const auto [entry, added] = threads_.try_emplace(key);
    if (added) {
        entry->second.id = threadCount_++;
        file_.database().prepare("INSERT INTO threads VALUES (?, ?)").run(entry->second.id, sender.process);
    }
    recentThread_ = {key, &entry->second};
    return entry->second;
}

void CallSink::receive(const Sender& sender, const Message& message) {
    if (lastFrame_ && index_.frame() > *lastFrame_) return;
    switch (message.kind) {
    case MessageKind::Call: {
        Thread& thread = threadOf(sender, message.thread);
        thread.lastCall = append(thread, sender, message.payload, message.pieces);
        return;
    }
    case MessageKind::CallEnter: return enter(threadOf(sender, message.thread), sender, message);
    case MessageKind::CallLeave: return leave(threadOf(sender, message.thread), sender, message);
    case MessageKind::Hello: {
        std::string command(reinterpret_cast<const char*>(message.payload.data()), message.payload.size());
        if (command.ends_with('\0')) command.pop_back();
        std::ranges::replace(command, '\0', ' ');
        return file_.database()
            .prepare("INSERT INTO processes VALUES (?, ?, ?)")
            .run(sender.process, sender.pid, command);
    }
    case MessageKind::Bookmark:
        return file_.database().prepare("INSERT INTO bookmarks VALUES (?, '')").run(index_.frame());
    default: return;
    }
}

void CallSink::enter(Thread& thread, const Sender& sender, const Message& message) {
    if (thread.openCount == thread.open.size()) thread.open.emplace_back();
    OpenCall& call = thread.open[thread.openCount++];
    call.appended.reset();
    call.record.assign(message.payload.begin(), message.payload.end());
    const api::Record record = parse(sender, call.record);
    if (!message.pieces.empty()) fillInPieces(sender, record.attachments(), message.pieces);
    if (api::kFunctions[record.header().function].has(api::kOrderedAtEntry))
        call.appended = append(thread, sender, call.record, {});
}

void CallSink::leave(Thread& thread, const Sender& sender, const Message& message) {
    // A call that forks returns in the child too, on a channel that never saw it begin.
    if (thread.openCount == 0) return;
    OpenCall& call = thread.open[--thread.openCount];
    const api::Record results = parse(sender, message.payload);
    const uint64_t result = results.slots()[results.header().slots - 1];
    if (call.appended) {
        if (result) setResult(*call.appended, result);
        return;
    }
    const size_t inputBytes = call.record.size();
    const Bytes outputs = results.attachments().bytes;
    call.record.insert(call.record.end(), outputs.begin(), outputs.end());
    if (!message.pieces.empty()) fillInPieces(sender, {Bytes(call.record).subspan(inputBytes)}, message.pieces);
    headerOf(call.record.data()).size = call.record.size();
    headerOf(call.record.data()).flags = results.header().flags;
    resultOf(call.record.data()) = result;
    append(thread, sender, call.record, {});
}

uint64_t CallSink::append(const Thread& thread, const Sender& sender, Bytes bytes,
                          std::span<const storage::BlobId> pieces) {
    if (chunk_.records.size() >= kChunkBytes) seal();
    const size_t at = chunk_.records.size();
    chunk_.records.insert(chunk_.records.end(), bytes.begin(), bytes.end());
    const api::Record record = parse(sender, Bytes(chunk_.records).subspan(at));
    headerOf(&chunk_.records[at]).thread = thread.id;
    if (!pieces.empty()) fillInPieces(sender, record.attachments(), pieces);
    const uint64_t call = chunk_.firstCall + chunk_.count++;
    index_.add(call, sender.process, api::kFunctions[record.header().function], record);
    return call;
}

void CallSink::setResult(uint64_t call, uint64_t result) {
    storage::CallChunk sealed;
    const bool open = chunk_.holds(storage::CallId{call});
    if (!open && !chunks_.load(storage::CallId{call}, sealed)) return;
    storage::CallChunk& chunk = open ? chunk_ : sealed;
    std::byte* record = chunk.records.data();
    for (uint64_t i = chunk.firstCall; i < call; ++i) record += headerOf(record).size;
    resultOf(record) = result;
    if (!open) chunks_.store(chunk);
}

void CallSink::ended(const Sender& sender) {
    const bool dropping = lastFrame_ && index_.frame() > *lastFrame_;
    std::vector<uint64_t> keys;
    for (const auto& [key, thread] : threads_)
        if (key >> 32 == sender.process) keys.push_back(key);
    std::ranges::sort(keys);
    recentThread_ = {UINT64_MAX, nullptr};
    for (const uint64_t key : keys) {
        Thread thread = std::move(threads_.extract(key).mapped());
        if (dropping) continue;
        const auto markInFlight = [&](uint64_t call) {
            index_.note(call, "in flight", "the process ended during this call");
        };
        const auto number = uint32_t(key);
        if (sender.ring.threads[number % kThreadSlots].inDriver == number + 1) markInFlight(thread.lastCall);
        for (OpenCall& call : std::span(thread.open).first(thread.openCount)) {
            headerOf(call.record.data()).flags |= api::kUnfinished;
            markInFlight(call.appended ? *call.appended : append(thread, sender, call.record, {}));
        }
    }
}

void CallSink::seal() {
    if (chunk_.count == 0) return;
    chunks_.store(chunk_);
    chunk_.firstCall += std::exchange(chunk_.count, 0);
    chunk_.records.clear();
}

void CallSink::flush() {
    seal();
    index_.flush();
}

}  // namespace gpuscope::capture
