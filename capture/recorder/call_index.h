// Fills the plain tables that describe the calls: events, debug groups, resources, sources and notes.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "api/record.h"
#include "storage/capture_file.h"

namespace gpuscope::capture {

class CallIndex {
public:
    CallIndex(storage::CaptureFile& file, uint64_t firstFrame);

    // The record's function id is the one that the file will hold, and its pieces are the file's blobs.
    void add(uint64_t call, uint32_t process, uint32_t thread, const api::Function& function, api::Record record) {
        const bool plain = function.event == api::EventKind::None && interests_[size_t(function.id)] == Interest::None;
        if (!plain || !record.attachments().bytes.empty()) examine(call, process, thread, function, record);
    }
    void note(uint64_t call, std::string_view kind, std::string_view text);
    void flush();

    // The number of the frame that is being drawn.
    uint64_t frame() const { return frame_; }
    // The call and the id of the newest event.
    std::optional<std::pair<uint64_t, int64_t>> latestEvent() const { return latestEvent_; }

private:
    enum class Interest : uint8_t { NotSeenYet, None, Some };

    struct Event {
        bool isFirst;
        uint64_t call;
        const api::Function* function;
        uint64_t frame;
        uint32_t thread, context;
        std::optional<int64_t> group;
    };

    struct EventInsertion {
        storage::Statement statement;
        std::vector<std::optional<Event>> bound;  // For each of its rows.
    };

    void examine(uint64_t call, uint32_t process, uint32_t thread, const api::Function& function, api::Record record);
    bool describe(uint64_t call, uint32_t process, const api::Arguments& arguments, api::Record record);
    bool addResources(uint64_t call, uint32_t process, const api::Arguments& arguments, api::Record record);
    void insertEvents(EventInsertion& insertion);
    std::string textOf(api::Record record, int parameter);

    storage::CaptureFile& file_;
    EventInsertion insertEvent_, insertEvents_;
    storage::Statement insertResource_, insertNote_;
    std::vector<Interest> interests_;
    std::vector<Event> events_;
    std::optional<std::pair<uint64_t, int64_t>> latestEvent_;
    uint64_t frame_;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<int64_t>> groups_;      // By process and context.
    std::map<std::tuple<uint32_t, api::Meaning, uint64_t>, int64_t> labelled_;  // The newest row of each GL name.
};

}  // namespace gpuscope::capture
