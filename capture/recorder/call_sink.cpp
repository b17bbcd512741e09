#include "capture/recorder/call_sink.h"

#include <algorithm>

namespace gpuscope::capture {
CallSink::CallSink(storage::CaptureFile& file, std::optional<uint64_t> lastFrame)
    : file_(file), writer_(file), lastFrame_(lastFrame) {}

CallSink::Thread& CallSink::findThread(uint64_t key) {
    const auto [entry, added] = threads_.try_emplace(key);
    if (added) {
        entry->second.id = threadCount_++;
        file_.database().prepare("INSERT INTO threads VALUES (?, ?)").run(entry->second.id, key >> 32);
    }
    recentThread_ = {key, &entry->second};
    return entry->second;
}

void CallSink::receive(const Sender& sender, const Message& message) {
    if (isDropping()) return;
    switch (message.kind) {
    case MessageKind::Call: {
        Thread& thread = threadOf(sender, message.thread);
        thread.lastCall = writer_.append(message.payload, sender.process, thread.id, message.pieces);
        return;
    }
    case MessageKind::Result:
        if (message.payload.size() != sizeof(uint64_t)) return;
        return writer_.setResult(threadOf(sender, message.thread).lastCall,
                                 api::loadSlot(api::Scalar::U64, message.payload.data()));
    case MessageKind::CallEnter: return enter(threadOf(sender, message.thread), message);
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

void CallSink::enter(Thread& thread, const Message& message) {
    if (thread.openCount == thread.open.size()) thread.open.emplace_back();
    std::vector<std::byte>& record = thread.open[thread.openCount++];
    checkedRecord(message.payload);
    record.assign(message.payload.begin(), message.payload.end());
    fillInPieces(api::Record(record.data()).attachments(), message.pieces);
}

void CallSink::leave(Thread& thread, const Sender& sender, const Message& message) {
    // A call that forks returns in the child too, on a channel that never saw it begin.
    if (thread.openCount == 0) return;
    std::vector<std::byte>& record = thread.open[--thread.openCount];
    const api::Record results = checkedRecord(message.payload);
    const size_t inputBytes = record.size();
    const Bytes outputs = results.attachments().bytes;
    record.insert(record.end(), outputs.begin(), outputs.end());
    fillInPieces({Bytes(record).subspan(inputBytes)}, message.pieces);
    headerOf(record.data()).size = record.size();
    headerOf(record.data()).flags = results.header().flags;
    resultOf(record.data()) = results.slots()[results.header().slots - 1];
    writer_.append(record, sender.process, thread.id);
}

void CallSink::ended(const Sender& sender) {
    const bool dropping = isDropping();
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
        for (std::vector<std::byte>& record : std::span(thread.open).first(thread.openCount)) {
            headerOf(record.data()).flags |= api::kUnfinished;
            markInFlight(writer_.append(record, sender.process, thread.id));
        }
    }
}

}  // namespace gpuscope::capture
