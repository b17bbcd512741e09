#include "inspect/explore/outline.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <utility>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

constexpr uint32_t kNone = Outline::kNone;
constexpr size_t kMaxWords = 64;

// Tests each name once, and keeps a bit for each of the filter's words that it holds.
class Matcher {
public:
    Matcher(const Outline& outline, const EventNotes& notes, const EventFilter& filter)
        : notes_(notes), filter_(filter) {
        for (std::string_view word : decode::text::split(filter.words, ' '))
            if (!word.empty() && words_.size() < kMaxWords) words_.push_back(word);
        all_ = wordsIn(filter.words);
        for (const std::string& function : outline.functions) functions_.push_back(wordsIn(function));
        for (const std::string& brief : outline.briefs) briefs_.push_back(wordsIn(brief));
        for (std::string_view kind : kEventKindNames) kinds_.push_back(wordsIn(kind));
        for (const Outline::Group& group : outline.groups)
            groups_.push_back(wordsIn(group.name) | inGroup(group.parent));
    }

    bool admits(uint32_t id, const Outline::Entry& entry) const {
        const auto note = notes_.find(EventId{id});
        const bool isMarked = note != notes_.end();
        if ((filter_.onlyBookmarks && !isMarked) || (filter_.onlyShaderWork && !entry.runsShaders())) return false;
        return all_ == (functions_[entry.function] | briefs_[entry.brief] | kinds_[size_t(entry.kind)] |
                        inGroup(entry.group) | (isMarked ? wordsIn(note->second) : 0));
    }

private:
    uint64_t inGroup(uint32_t group) const { return group == kNone ? 0 : groups_[group]; }

    uint64_t wordsIn(std::string_view text) const {
        const auto sameLetter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
        uint64_t found = 0;
        for (size_t i = 0; i < words_.size(); ++i)
            if (!std::ranges::search(text, words_[i], sameLetter).empty()) found |= uint64_t{1} << i;
        return found;
    }

    const EventNotes& notes_;
    const EventFilter& filter_;
    std::vector<std::string_view> words_;
    uint64_t all_ = 0;
    std::vector<uint64_t> functions_, briefs_, kinds_, groups_;
};

// Returns the index of each group's id.
std::unordered_map<int64_t, uint32_t> loadGroups(const Session& session, Outline& outline) {
    std::unordered_map<int64_t, uint32_t> indexes;
    std::vector<size_t> depths;
    for (auto& [id, group] : session.debugGroups()) {
        const auto found = group.parent ? indexes.find(*group.parent) : indexes.end();
        const uint32_t parent = found == indexes.end() ? kNone : found->second;
        const size_t depth = parent == kNone ? 1 : depths[parent] + 1;
        indexes[id] = depth > kMaxGroupDepth ? parent : uint32_t(outline.groups.size());
        if (depth > kMaxGroupDepth) continue;
        outline.groups.push_back({std::move(group.name), parent});
        depths.push_back(depth);
    }
    return indexes;
}

}  // namespace

std::optional<EventId> Outline::usefulEvent() const {
    constexpr ptrdiff_t kMostSkipped = 200;
    if (events.empty()) return std::nullopt;
    const auto first = std::ranges::find_if(events, &Entry::runsShaders);
    if (first == events.end()) return EventId{0};
    auto best = first;
    for (auto next = first; next != events.end() && next->frame == first->frame && next - first < kMostSkipped; ++next)
        if (next->kind == EventKind::Draw) best = next;
    return EventId(best - events.begin());
}

Outline loadOutline(const Session& session) {
    const storage::Database& database = session.file().database();
    Outline outline;
    const auto groups = loadGroups(session, outline);
    outline.functions = {"unknown function"};
    std::unordered_map<int64_t, uint16_t> functions;
    for (auto rows = database.prepare("SELECT id, name FROM functions LIMIT 65535"); rows.step();) {
        functions[rows.get<int64_t>(0)] = uint16_t(outline.functions.size());
        outline.functions.push_back(rows.get<std::string>(1));
    }
    for (auto rows = database.prepare("SELECT call, frame, debug_group, function, kind FROM events ORDER BY id");
         rows.step();) {
        const auto group = rows.isNull(2) ? groups.end() : groups.find(rows.get<int64_t>(2));
        const auto kind = std::find(kEventKindNames.begin(), kEventKindNames.end() - 1, rows.get<std::string_view>(4));
        outline.events.push_back({rows.get<uint64_t>(0), rows.get<uint32_t>(1),
                                  group == groups.end() ? kNone : group->second, functions[rows.get<int64_t>(3)],
                                  EventKind(kind - kEventKindNames.begin())});
    }
    return outline;
}

std::vector<ListedRun> listRuns(const Session& session) {
    std::vector<ListedRun> listed;
    for (const storage::Run& run : session.file().runs()) {
        // Of several with one name, the same as Session::radeonRun() takes.
        const auto rival = std::ranges::find(listed, run.name, &ListedRun::name);
        if (!run.chip || (rival != listed.end() && rival->isComplete && !run.complete)) continue;
        if (rival != listed.end()) listed.erase(rival);
        listed.push_back({run.name, run.id, run.complete});
    }
    return listed;
}

std::string usualRun(const Session& session) { return listRuns(session).empty() ? "" : session.radeonRun({}).name; }

EventNotes loadNotes(const Session& session) {
    EventNotes notes;
    for (auto rows = session.file().database().prepare("SELECT event, note FROM event_notes"); rows.step();)
        notes[rows.get<EventId>(0)] = rows.get<std::string>(1);
    return notes;
}

void saveNote(const Session& session, EventId event, const std::optional<std::string>& note) {
    const storage::Database& database = session.file().database();
    if (note)
        database.prepare("INSERT OR REPLACE INTO event_notes VALUES (?, ?)").run(event, *note);
    else
        database.prepare("DELETE FROM event_notes WHERE event = ?").run(event);
}

std::vector<size_t> EventTree::pathTo(EventId event) const {
    const auto firstOf = [&](Item item) { return item.isBranch ? branches[item.index].firstEvent : item.index; };
    std::vector<size_t> path;
    for (const Branch* branch = &branches[0];;) {
        const auto after = std::ranges::upper_bound(branch->items, uint64_t(event), {}, firstOf);
        if (after == branch->items.begin()) return {};
        path.push_back(size_t(after - branch->items.begin()) - 1);
        const Item item = after[-1];
        if (!item.isBranch) return item.index == uint64_t(event) ? path : std::vector<size_t>{};
        branch = &branches[item.index];
    }
}

EventTree buildTree(const Outline& outline, const EventNotes& notes, const EventFilter& filter) {
    const Matcher matcher(outline, notes, filter);
    const bool hasFrames = !outline.events.empty() && outline.events.back().frame != outline.events.front().frame;
    EventTree tree;
    std::vector<uint32_t> open{0};  // Branches, from the root down.
    std::vector<uint32_t> wanted;   // Their groups, for one event.
    for (uint32_t id = 0, frame = 0; id < outline.events.size(); ++id) {
        const Outline::Entry& entry = outline.events[id];
        if (!matcher.admits(id, entry)) continue;
        if (hasFrames && std::exchange(frame, entry.frame) != entry.frame) open.resize(1);

        wanted.clear();
        for (uint32_t group = entry.group; group != kNone; group = outline.groups[group].parent)
            wanted.push_back(group);
        wanted.insert(wanted.end(), hasFrames ? 2 : 1, kNone);
        std::ranges::reverse(wanted);
        size_t kept = 0;
        while (kept < std::min(open.size(), wanted.size()) && tree.branches[open[kept]].group == wanted[kept]) ++kept;
        for (open.resize(kept); kept < wanted.size(); ++kept) {
            const auto index = uint32_t(tree.branches.size());
            tree.branches[open.back()].items.push_back({index, true});
            tree.branches.push_back({.group = wanted[kept], .firstEvent = id});
            open.push_back(index);
        }
        tree.branches[open.back()].items.push_back({id, false});
        for (uint32_t branch : open) ++tree.branches[branch].eventCount;
    }
    return tree;
}

}  // namespace gpuscope::inspect
