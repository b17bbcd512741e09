#include "inspect/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <ranges>
#include <stdexcept>
#include <tuple>

#include "decode/chips/chip.h"
#include "inspect/session/worker.h"
#include "replay/reader/call_reader.h"

namespace gpuscope::inspect {
namespace {

constexpr size_t kCachedContentBytes = size_t{256} << 20;

// A glBegin block is one event, and its picture "before" is the one before glBegin.
uint64_t startOf(storage::CaptureFile& file, const Event& event, uint64_t previousEventCall) {
    auto start = uint64_t(event.call);
    if (event.function != "glEnd") return start;
    replay::CallReader reader(file);
    reader.seek(previousEventCall);
    for (auto call = reader.next(); call && call->number < uint64_t(event.call); call = reader.next())
        if (reader.functionName(*call) == "glBegin" && call->record.header().thread == event.thread)
            start = call->number;
    return start;
}

}  // namespace

struct Session::Cache {
    using ContentsKey = std::tuple<EventId, When, std::string, uint32_t, int32_t>;

    std::map<EventId, replay::EventState> states;
    std::list<std::pair<ContentsKey, std::shared_ptr<const replay::Contents>>> contents;  // The newest first.
    std::optional<std::vector<replay::ResourceUse>> uses;
};

Session::Session(const std::string& path)
    : file_(storage::CaptureFile::open(path)), cache_(std::make_unique<Cache>()) {}

Session::~Session() = default;

uint64_t Session::eventCount() const {
    return file_->database().value<uint64_t>("SELECT max(id) + 1 FROM events").value_or(0);
}

std::vector<Event> Session::events(EventId first, size_t count) const {
    auto rows = file_->database().query(
        "SELECT e.id, call, kind, f.name, frame, process, thread, context, debug_group FROM events e"
        " CROSS JOIN functions f ON f.id = function CROSS JOIN threads t ON t.id = thread WHERE e.id >= ? ORDER BY "
        "e.id LIMIT ?",
        std::min<uint64_t>(uint64_t(first), INT64_MAX), count);
    std::vector<Event> found;
    while (rows.step())
        found.push_back({rows.get<EventId>(0), rows.get<CallId>(1), rows.get<std::string>(2), rows.get<std::string>(3),
                         rows.get<uint64_t>(4), rows.get<uint32_t>(5), rows.get<uint32_t>(6), rows.get<uint32_t>(7),
                         rows.get<std::optional<int64_t>>(8)});
    return found;
}

Event Session::event(EventId id) const {
    std::vector<Event> found = events(id, 1);
    if (!found.empty() && found[0].id == id) return std::move(found[0]);
    if (eventCount() == 0) throw std::runtime_error(fmt::format("{} has no events", file_->path()));
    throw std::runtime_error(
        fmt::format("there is no event {}; {} has events 0 to {}", uint64_t(id), file_->path(), eventCount() - 1));
}

std::optional<EventId> Session::eventAtOrBefore(CallId call) const {
    const auto ids = std::views::iota(uint64_t{0}, eventCount());
    const auto after = std::ranges::partition_point(ids, [&](uint64_t id) { return event(EventId{id}).call <= call; });
    return after == ids.begin() ? std::nullopt : std::optional(EventId{*(after - 1)});
}

std::map<int64_t, DebugGroup> Session::debugGroups() const {
    std::map<int64_t, DebugGroup> groups;
    // A parent comes before its children, which rules out a cycle.
    for (auto rows = file_->database().prepare("SELECT id, iif(parent < id, parent, NULL), name FROM debug_groups");
         rows.step();)
        groups[rows.get<int64_t>(0)] = {rows.get<std::optional<int64_t>>(1), rows.get<std::string>(2)};
    return groups;
}

storage::Run Session::radeonRun(const std::optional<std::string>& name) const {
    std::vector<storage::Run> runs = file_->runs();
    std::ranges::reverse(runs);
    std::ranges::stable_partition(runs, &storage::Run::complete);
    auto found = std::ranges::find_if(runs, [&](const storage::Run& run) {
        return run.chip && (!name || run.name == *name || std::to_string(int64_t(run.id)) == *name);
    });
    if (found != runs.end()) return *found;
    const std::string chip(name ? decode::chipNamed(*name).name : decode::kUsualChip);
    found = std::ranges::find(runs, chip, &storage::Run::chip);
    if (found != runs.end()) return *found;
    throw std::runtime_error(fmt::format("{0} has no run on {1}; add one with: gpuscope replay {0} --gpu {2}",
                                         file_->path(), name ? chip : "a Radeon", chip));
}

std::vector<std::string> Session::replayProblems(storage::RunId run, EventId id) const {
    const int64_t after = id == EventId{0} ? -1 : int64_t(event(EventId{uint64_t(id) - 1}).call);
    auto rows = file_->database().query(
        "SELECT call, text FROM replay_problems WHERE run = ? AND call > ? AND call <= ?", run, after, event(id).call);
    std::vector<std::string> problems;
    while (rows.step())
        problems.push_back(fmt::format("call {}: {}", rows.get<uint64_t>(0), rows.get<std::string_view>(1)));
    const auto reached = file_->database().value<uint64_t>(
        "SELECT coalesce(replayed_calls, 0) FROM runs WHERE id = ? AND serialised AND (replayed_calls IS NOT NULL OR "
        "NOT complete)",
        run);
    if (reached && uint64_t(event(id).call) >= *reached)
        problems.emplace_back("the run ended early, and may not have reached this event");
    return problems;
}

Worker& Session::workerAtOrBefore(uint64_t call, bool skipsDraws) {
    if (!worker_ || !worker_->canReach(call) || (workerSkipsDraws_ && !skipsDraws)) {
        workerSkipsDraws_ = skipsDraws;
        worker_.reset();
        worker_ = std::make_unique<Worker>(file_->path());
    }
    worker_->onProgress = onProgress;
    return *worker_;
}

const replay::EventState& Session::state(EventId id) {
    if (const auto cached = cache_->states.find(id); cached != cache_->states.end()) return cached->second;
    const uint64_t end = uint64_t(event(id).call) + 1;
    replay::Reply reply =
        workerAtOrBefore(end, needsOnlyState)
            .ask({.task = replay::Task::State, .end = end, .inspect = true, .skipsDraws = needsOnlyState});
    if (reply.stateNeedsDraws) {
        needsOnlyState = false;
        return state(id);
    }
    return cache_->states[id] = std::move(reply.state);
}

std::shared_ptr<const replay::Contents> Session::contents(EventId id, const replay::ContentsRequest& request,
                                                          When when) {
    auto& cache = cache_->contents;
    const Cache::ContentsKey key(id, when, request.resource, request.level, request.sample);
    if (const auto cached = std::ranges::find(cache, key, [](const auto& entry) { return entry.first; });
        cached != cache.end()) {
        cache.splice(cache.begin(), cache, cached);
        return cached->second;
    }
    const Event wanted = event(id);
    const uint64_t previous = id == EventId{0} ? 0 : uint64_t(event(EventId{uint64_t(id) - 1}).call);
    const uint64_t end = when == When::After ? uint64_t(wanted.call) + 1 : startOf(*file_, wanted, previous);
    replay::Reply reply = workerAtOrBefore(end).ask({.task = replay::Task::Read,
                                                     .end = end,
                                                     .inspect = true,
                                                     .eventCall = uint64_t(wanted.call),
                                                     .contents = request});
    cache.emplace_front(key, std::make_shared<const replay::Contents>(std::move(reply.contents)));
    size_t total = 0;
    cache.erase(std::find_if(std::next(cache.begin()), cache.end(),
                             [&](const auto& entry) {
                                 return (total += entry.second->bytes.size() + 4096) > kCachedContentBytes;
                             }),
                cache.end());
    return cache.front().second;
}

std::vector<replay::ResourceUse> Session::uses(const std::string& resource) {
    if (!cache_->uses) {
        // A worker of its own, so that the other keeps its place.
        Worker worker(file_->path());
        worker.onProgress = onProgress;
        cache_->uses = worker.ask({.task = replay::Task::Uses, .inspect = true, .skipsDraws = true}).uses;
    }
    std::vector<replay::ResourceUse> found;
    std::ranges::copy_if(*cache_->uses, std::back_inserter(found),
                         [&](const auto& use) { return use.resource == resource; });
    return found;
}

}  // namespace gpuscope::inspect
