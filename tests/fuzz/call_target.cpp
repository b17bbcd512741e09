// A chunk of call records, as `calls` prints it and `cut` copies it.
#include <algorithm>
#include <set>

#include "capture/recorder/call_writer.h"
#include "inspect/capturing/needed_calls.h"
#include "inspect/session/call_text.h"
#include "storage/scratch_folder.h"
#include "tests/fuzz/targets.h"

namespace gpuscope::test {
namespace {

// All that an input writes is rolled back.
class ScratchCapture {
public:
    explicit ScratchCapture(std::string_view name) : file_(storage::CaptureFile::create(folder_.path(name))) {
        file_->database().execute("PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE");
        file_->database().execute("INSERT INTO threads VALUES (0, 0), (1, 0), (2, 1)");
        file_->blobs().put(std::vector<std::byte>(api::kAttachmentPiece, std::byte{'a'}));
        file_->blobs().put(std::vector<std::byte>(100, std::byte{'b'}));
    }

    storage::CaptureFile& fresh() {
        file_->database().rollBack();
        file_->database().execute("BEGIN");
        return *file_;
    }

private:
    storage::ScratchFolder folder_;
    std::unique_ptr<storage::CaptureFile> file_;
};

// It has one call more than is well-formed, if there are bytes left for one. Function ids are this build's.
void store(storage::CaptureFile& file, std::string_view input) {
    const api::Bytes bytes = std::as_bytes(std::span(input));
    storage::CallChunk chunk{.records = {bytes.begin(), bytes.end()}};
    std::set<uint16_t> functions;
    for (api::Bytes rest = chunk.records; !rest.empty();) {
        ++chunk.count;
        if (!api::Record::startsWithOne(rest)) break;
        const api::RecordHeader& header = api::Record(rest.data()).header();
        if (header.function < api::kFunctionCount + 16) functions.insert(header.function);
        rest = rest.subspan(header.size);
    }
    storage::Statement insert = file.database().prepare("INSERT INTO functions VALUES (?, ?)");
    for (const uint16_t id : functions) insert.run(id, id < api::kFunctionCount ? api::kFunctions[id].name : "newer");
    storage::CallChunks(file.database()).store(chunk);
}

}  // namespace

void readCallChunk(std::string_view input) {
    static ScratchCapture original("original"), copy("copy");
    storage::CaptureFile& file = original.fresh();
    store(file, input);
    inspect::CallPrinter printer(file);
    replay::CallReader& reader = printer.reader();
    std::string text;
    while (const replay::RecordedCall* call = reader.next()) {
        printer.append(text, *call);
        require(std::ranges::count(text, '\n') == 0, "a call is one line");
        text.clear();
    }
    require(reader.position() == reader.callCount(), "each call is read once");
    inspect::findNeededCalls(reader, reader.callCount());

    capture::CallWriter writer(copy.fresh());
    reader.seek(reader.callCount() / 2);
    while (const replay::RecordedCall* call = reader.next()) writer.append(call->record.bytes(), 0, 0);
}

}  // namespace gpuscope::test
