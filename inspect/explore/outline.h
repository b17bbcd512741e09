// All events of a capture in a few bytes each, and their tree by frame and debug group.
#pragma once

#include <array>

#include "inspect/session/session.h"

namespace gpuscope::inspect {

enum class EventKind : uint8_t { Draw, Dispatch, Clear, Copy, Upload, Readback, Swap, Other };

constexpr std::array<std::string_view, 8> kEventKindNames{"draw",   "dispatch", "clear", "copy",
                                                          "upload", "readback", "swap",  "other"};

// Deeper debug groups are shown as part of the one at this depth.
constexpr size_t kMaxGroupDepth = 32;

struct Outline {
    static constexpr uint32_t kNone = UINT32_MAX;

    struct Entry {
        uint64_t call = 0;
        uint32_t frame = 0;
        uint32_t group = kNone;
        uint16_t function = 0;
        EventKind kind = EventKind::Other;
        uint32_t brief = 0;

        bool runsShaders() const { return kind == EventKind::Draw || kind == EventKind::Dispatch; }
    };
    struct Group {
        std::string name;
        uint32_t parent = kNone;  // Always a lower index.
    };

    std::vector<Entry> events;  // By id.
    std::vector<Group> groups;
    std::vector<std::string> functions;
    std::vector<std::string> briefs{""};  // What tells events of one function apart: see addBriefs().

    // In the first frame that runs shaders: the last draw that is not a long replay away, or else the first dispatch.
    std::optional<EventId> usefulEvent() const;
};

Outline loadOutline(const Session& session);

struct ListedRun {
    std::string name;
    storage::RunId id{};
    bool isComplete = false;

    bool operator==(const ListedRun&) const = default;
};

// The runs on a Radeon that can be chosen by name, oldest first.
std::vector<ListedRun> listRuns(const Session& session);
// The name of the newest, a complete one if there is any. Empty with none.
std::string usualRun(const Session& session);

// Bookmarked events, each with the user's note, which may be empty.
using EventNotes = std::map<EventId, std::string>;

EventNotes loadNotes(const Session& session);
// No note removes the bookmark.
void saveNote(const Session& session, EventId event, const std::optional<std::string>& note);

struct EventFilter {
    std::string words;  // Each must be in the event's function, brief, kind, debug groups or note, in any case.
    bool onlyShaderWork = false;
    bool onlyBookmarks = false;
};

struct EventTree {
    struct Item {
        uint32_t index = 0;  // Of a branch, or an event's id.
        bool isBranch = false;
    };
    struct Branch {
        uint32_t group = Outline::kNone;  // None for a frame.
        uint32_t firstEvent = 0;
        uint32_t eventCount = 0;
        std::vector<Item> items;
    };

    std::vector<Branch> branches{1};  // The first is the root.

    // The row at each depth; empty for an event that the filter left out.
    std::vector<size_t> pathTo(EventId event) const;
};

// A capture of one frame has no level for frames.
EventTree buildTree(const Outline& outline, const EventNotes& notes, const EventFilter& filter);

}  // namespace gpuscope::inspect
