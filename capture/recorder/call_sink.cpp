#include "capture/recorder/call_sink.h"

#include <algorithm>

namespace gpuscope::capture {
CallSink::CallSink(storage::CaptureFile& file, std::optional<uint64_t> lastFrame)
    : file_(file), writer_(file), lastFrame_(lastFrame) {}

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
    if (lastFrame_ && writer_.index().frame() > *lastFrame_) return;
    switch (message.kind) {
    case MessageKind::Call: {
        Thread& thread = threadOf(sender, message.thread);
        thread.lastCall = writer_.append(message.payload, sender.process, thread.id, message.pieces);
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
        return file_.database().prepare("INSERT INTO bookmarks VALUES (?, '')").run(writer_.index().frame());
    default: return;
    }
}

void CallSink::enter(Thread& thread, const Sender& sender, const Message& message) {
    if (thread.openCount == thread.open.size()) thread.open.emplace_back();
    OpenCall& call = thread.open[thread.openCount++];
    call.appended.reset();
    call.record.assign(message.payload.begin(), message.payload.end());
    const api::Record record = checkedRecord(call.record);
    fillInPieces(record.attachments(), message.pieces);
    if (api::kFunctions[record.header().function].has(api::kOrderedAtEntry))
        call.appended = writer_.append(call.record, sender.process, thread.id);
}

void CallSink::leave(Thread& thread, const Sender& sender, const Message& message) {
    // A call that forks returns in the child too, on a channel that never saw it begin.
    if (thread.openCount == 0) return;
    OpenCall& call = thread.open[--thread.openCount];
    const api::Record results = checkedRecord(message.payload);
    const uint64_t result = results.slots()[results.header().slots - 1];
    if (call.appended) {
        if (result) writer_.setResult(*call.appended, result);
        return;
    }
    const size_t inputBytes = call.record.size();
    const Bytes outputs = results.attachments().bytes;
    call.record.insert(call.record.end(), outputs.begin(), outputs.end());
    fillInPieces({Bytes(call.record).subspan(inputBytes)}, message.pieces);
    headerOf(call.record.data()).size = call.record.size();
    headerOf(call.record.data()).flags = results.header().flags;
    resultOf(call.record.data()) = result;
    writer_.append(call.record, sender.process, thread.id);
}

void CallSink::ended(const Sender& sender) {
    const bool dropping = lastFrame_ && writer_.index().frame() > *lastFrame_;
    std::vector<uint64_t> keys;
    for (const auto& [key, thread] : threads_)
        if (key >> 32 == sender.process) keys.push_back(key);
    std::ranges::sort(keys);
    recentThread_ = {UINT64_MAX, nullptr};
    for (const uint64_t key : keys) {
        Thread thread = std::move(threads_.extract(key).mapped());
        if (dropping) continue;
        const auto markInFlight = [&](uint64_t call) {
            writer_.index().note(call, "in flight", "the process ended during this call");
        };
        const auto number = uint32_t(key);
        if (sender.ring.threads[number % kThreadSlots].inDriver == number + 1) markInFlight(thread.lastCall);
        for (OpenCall& call : std::span(thread.open).first(thread.openCount)) {
            headerOf(call.record.data()).flags |= api::kUnfinished;
            markInFlight(call.appended ? *call.appended : writer_.append(call.record, sender.process, thread.id));
        }
    }
}

}  // namespace gpuscope::capture
