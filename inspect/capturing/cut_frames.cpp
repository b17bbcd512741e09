#include "inspect/capturing/cut_frames.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <stdexcept>

#include "capture/recorder/call_writer.h"
#include "inspect/capturing/needed_calls.h"

namespace gpuscope::inspect {
namespace {

// The call after the swap that ends a frame.
std::optional<uint64_t> endOfFrame(const storage::Database& database, uint64_t frame) {
    return database.value<uint64_t>("SELECT call + 1 FROM events WHERE kind = 'swap' AND frame = ?", frame);
}

void copyDescription(storage::CaptureFile& from, storage::CaptureFile& to, FrameRange frames) {
    for (auto rows = from.database().prepare("SELECT key, value FROM meta"); rows.step();)
        to.setMeta(rows.get<std::string>(0), rows.get<std::string>(1));
    to.setMeta("first frame", frames.first);
    for (auto rows = from.database().prepare("SELECT id, pid, command FROM processes"); rows.step();)
        to.database()
            .prepare("INSERT INTO processes VALUES (?, ?, ?)")
            .run(rows.get<int64_t>(0), rows.get<int64_t>(1), rows.get<std::string>(2));
    for (auto rows = from.database().prepare("SELECT id, process FROM threads"); rows.step();)
        to.database().prepare("INSERT INTO threads VALUES (?, ?)").run(rows.get<int64_t>(0), rows.get<int64_t>(1));
    for (auto rows = from.database().query("SELECT frame, note FROM bookmarks WHERE frame >= ?", frames.first);
         rows.step();)
        if (rows.get<uint64_t>(0) <= frames.last)
            to.database()
                .prepare("INSERT INTO bookmarks VALUES (?, ?)")
                .run(rows.get<int64_t>(0), rows.get<std::string>(1));
    to.addRun({.name = "host", .complete = from.database().value<int>("SELECT complete FROM runs WHERE id = 0") == 1});
}

void copyFrames(storage::CaptureFile& from, storage::CaptureFile& to, FrameRange frames) {
    replay::CallReader reader(from);
    const uint64_t earliest = from.meta<uint64_t>("first frame").value_or(0);
    const std::optional<uint64_t> start = frames.first == earliest ? 0 : endOfFrame(from.database(), frames.first - 1);
    if (!start || !from.database().value<int>("SELECT 1 FROM events WHERE call >= ?", *start))
        throw std::runtime_error(
            fmt::format("there is no frame {}; the frames are {} to {}", frames.first, earliest,
                        from.database().value<uint64_t>("SELECT max(frame) FROM events").value_or(0)));
    const uint64_t end = endOfFrame(from.database(), frames.last).value_or(reader.callCount());
    const std::vector<bool> needed = findNeededCalls(reader, *start);

    to.database().execute("BEGIN");
    copyDescription(from, to, frames);
    std::multimap<uint64_t, std::string> inFlight;
    for (auto rows = from.database().prepare("SELECT call, text FROM call_notes WHERE kind = 'in flight'");
         rows.step();)
        inFlight.emplace(rows.get<uint64_t>(0), rows.get<std::string>(1));
    std::map<uint64_t, std::string> notes, keptNotes;  // By the event's call.
    for (auto rows = from.database().prepare("SELECT call, note FROM event_notes JOIN events ON id = event");
         rows.step();)
        notes[rows.get<uint64_t>(0)] = rows.get<std::string>(1);
    capture::CallWriter writer(to, frames.first);
    std::vector<std::byte> record, piece(api::kAttachmentPiece);
    reader.seek(0);
    for (auto call = reader.next(); call && call->number < end; call = reader.next()) {
        if (call->number < *start && !needed[call->number]) continue;
        if (!call->function)
            throw std::runtime_error("the capture has calls that this build of gpuscope does not know");
        record.assign(call->record.bytes().begin(), call->record.bytes().end());
        capture::headerOf(record.data()).function = uint16_t(call->function->id);
        std::vector<storage::BlobId> pieces;
        for (const api::Attachment& attachment : call->record.attachments())
            for (const int64_t blob : attachment.blobs())
                pieces.push_back(
                    to.blobs().put(std::span(piece).first(from.blobs().read(storage::BlobId{blob}, piece))));
        const uint64_t number = writer.append(record, reader.processOf(*call), call->record.header().thread, pieces);
        if (const auto note = inFlight.find(call->number); note != inFlight.end())
            writer.index().note(number, "in flight", note->second);
        if (const auto note = notes.find(call->number); note != notes.end()) keptNotes[number] = note->second;
    }
    writer.flush();
    for (const auto& [call, note] : keptNotes)
        to.database().prepare("INSERT INTO event_notes SELECT id, ? FROM events WHERE call = ?").run(note, call);
    to.database().execute("COMMIT");
    to.shrinkIfSmall();
}

}  // namespace

void cutFrames(storage::CaptureFile& from, const std::string& path, FrameRange frames) {
    auto to = storage::CaptureFile::create(path);
    try {
        copyFrames(from, *to, frames);
    } catch (...) {
        to.reset();
        std::filesystem::remove(path);
        throw;
    }
}

}  // namespace gpuscope::inspect
