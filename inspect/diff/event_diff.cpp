#include "inspect/diff/event_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "decode/text.h"
#include "inspect/alignment.h"
#include "inspect/cancellation.h"
#include "inspect/diff/event_facts.h"
#include "inspect/session/call_text.h"

namespace gpuscope::inspect {
namespace {

constexpr uint64_t kMostCalls = 1'000'000;

// Those after the event before, up to the event's own; with no event, those after the last.
std::vector<std::string> callsUpTo(Session& session, CallPrinter& printer, const Event* event) {
    const uint64_t number = event ? uint64_t(event->id) : session.eventCount();
    const uint64_t end = event ? uint64_t(event->call) + 1 : printer.reader().callCount();
    const uint64_t first = number ? uint64_t(session.event(EventId{number - 1}).call) + 1 : 0;
    if (end > first + kMostCalls) {
        throw std::runtime_error(fmt::format("{} calls lie between two events of {}; at most {} can be compared",
                                             end - first, session.file().path(), kMostCalls));
    }
    std::vector<std::string> lines;
    for (uint64_t call = first; call < end; ++call) lines.push_back(withoutPointers(printer.line(CallId{call})));
    return lines;
}

void addHardwareFacts(Facts& facts, const HardwareEvent& hardware, RadeonRun& run, const Event* event) {
    const bool hasOwn = std::ranges::any_of(hardware.draws, &EventDraw::byApplication);
    size_t count = 0;
    for (const EventDraw& draw : hardware.draws) {
        if (hasOwn && !draw.byApplication) continue;
        const std::string prefix = count++ == 0 ? "" : fmt::format("draw {}: ", count - 1);
        addDrawFacts(facts, prefix, draw,
                     event ? run.resources(*event, draw) : findResources(hardware.chip, draw, nullptr));
    }
    facts.add(DiffSection::Draws, "hardware draws and dispatches", std::to_string(count));
}

class Comparer {
public:
    Comparer(ComparedRun before, ComparedRun after)
        : sides_{before, after}, printers_{CallPrinter(before.session.file()), CallPrinter(after.session.file())} {}

    // Null stands for the end of the capture.
    std::vector<Difference> calls(const Event* first, const Event* second) {
        const auto before = callsUpTo(sides_[0].session, printers_[0], first);
        const auto after = callsUpTo(sides_[1].session, printers_[1], second);
        std::vector<Difference> differences;
        for (const auto& [left, right] : alignLines(before, after)) {
            if (left && right && before[*left] == after[*right]) continue;
            differences.push_back({DiffSection::Calls});
            if (left) differences.back().before = before[*left];
            if (right) differences.back().after = after[*right];
        }
        return differences;
    }

    std::vector<Difference> events(const Event& first, const Event& second) {
        const bool isSameEvent = &sides_[0].session == &sides_[1].session && first.id == second.id;
        std::vector<Difference> differences = isSameEvent ? std::vector<Difference>{} : calls(&first, &second);
        const Facts before = factsOf(sides_[0], first, !isSameEvent);
        std::ranges::move(before.differencesTo(factsOf(sides_[1], second, !isSameEvent)),
                          std::back_inserter(differences));
        return differences;
    }

private:
    Facts factsOf(ComparedRun side, const Event& event, bool withState) const {
        Facts facts;
        if (withState) addStateFacts(facts, side.session.state(event.id));
        if (sides_[0].run && sides_[1].run) addHardwareFacts(facts, side.run->hardware(event), *side.run, &event);
        return facts;
    }

    ComparedRun sides_[2];
    CallPrinter printers_[2];
};

std::unique_ptr<RadeonRun> openRun(Session& session, const DiffSide& side, std::vector<std::string>& notes) {
    const auto isUsable = [&](const storage::Run& run) {
        return run.chip && (run.serialised || session.eventCount() == 0);
    };
    if (side.run || std::ranges::any_of(session.file().runs(), isUsable))
        return std::make_unique<RadeonRun>(session, side.run);
    const std::string note =
        fmt::format("{} has no replay on a Radeon, so only calls and state are compared", side.path);
    if (notes.empty() || notes.back() != note) notes.push_back(note);
    return nullptr;
}

// Recordings of a driver alone have draws but no events.
void compareWholeRuns(ComparedRun before, ComparedRun after, CaptureDifferences& found) {
    Facts facts[2];
    for (RadeonRun* run : {before.run, after.run}) {
        addHardwareFacts(facts[run == before.run ? 0 : 1], run->hardware(run->data().submissions()), *run, nullptr);
    }
    if (auto differences = facts[0].differencesTo(facts[1]); !differences.empty()) {
        found.events.push_back({.differences = std::move(differences)});
    }
}

void compareCaptures(ComparedRun before, ComparedRun after, size_t mostEvents, CaptureDifferences& found) {
    const std::vector<Event> first = before.session.events({}, before.session.eventCount());
    const std::vector<Event> second = after.session.events({}, after.session.eventCount());
    const auto functions = [](const std::vector<Event>& events) {
        std::vector<std::string> names;
        for (const Event& event : events) names.push_back(event.function);
        return names;
    };
    Comparer comparer(before, after);
    for (const auto& [left, right] : alignLines(functions(first), functions(second))) {
        throwIfCancelled(found.eventsCompared, std::max(first.size(), second.size()));
        if (found.events.size() >= mostEvents) {
            found.stoppedEarly = true;
            return;
        }
        EventDifferences pair;
        if (left) pair.before = first[*left];
        if (right) pair.after = second[*right];
        if (left && right) pair.differences = comparer.events(*pair.before, *pair.after);
        ++found.eventsCompared;
        if (!left || !right || !pair.differences.empty()) found.events.push_back(std::move(pair));
    }
    if (auto last = comparer.calls(nullptr, nullptr); !last.empty())
        found.events.push_back({.differences = std::move(last)});
}

}  // namespace

std::string_view nameOf(DiffSection section) {
    constexpr std::string_view kNames[] = {"calls", "state", "draws", "registers", "descriptors", "constants"};
    return kNames[size_t(section)];
}

DiffSide parseDiffSide(const std::string& text) {
    DiffSide side{text};
    const auto suffix = [&](char mark) {
        std::error_code ignored;
        const size_t at = side.path.rfind(mark);
        const bool isThere =
            at != text.npos && side.path.find('/', at) == text.npos && !std::filesystem::exists(side.path, ignored);
        return isThere ? at : text.npos;
    };
    if (const size_t at = suffix('@'); at != text.npos) {
        side.run = side.path.substr(at + 1);
        side.path.resize(at);
    }
    if (const size_t at = suffix(':'); at != text.npos) {
        std::string_view digits = std::string_view(side.path).substr(at + 1);
        const auto number = decode::text::takeNumber(digits);
        if (!number || *number < 0 || !digits.empty()) {
            throw std::runtime_error(
                fmt::format("'{}' is no file, and not FILE:EVENT@RUN with a number for EVENT", text));
        }
        side.event = EventId(*number);
        side.path.resize(at);
    }
    return side;
}

std::vector<Difference> compareEvents(ComparedRun before, const Event& first, ComparedRun after, const Event& second) {
    return Comparer(before, after).events(first, second);
}

CaptureDifferences compareSides(const DiffSide& before, const DiffSide& after, size_t mostEvents) {
    CaptureDifferences found;
    Session first(before.path);
    std::optional<Session> other;
    if (before.path != after.path) other.emplace(after.path);
    Session& second = other ? *other : first;
    first.needsOnlyState = second.needsOnlyState = true;
    const auto firstRun = openRun(first, before, found.notes), secondRun = openRun(second, after, found.notes);
    const ComparedRun left{first, firstRun.get()}, right{second, secondRun.get()};

    if (before.event || after.event) {
        EventDifferences pair{first.event(before.event ? *before.event : *after.event),
                              second.event(after.event ? *after.event : *before.event)};
        pair.differences = compareEvents(left, *pair.before, right, *pair.after);
        found.eventsCompared = 1;
        if (!pair.differences.empty()) found.events.push_back(std::move(pair));
    } else if (firstRun && secondRun && first.eventCount() == 0 && second.eventCount() == 0) {
        compareWholeRuns(left, right, found);
    } else {
        compareCaptures(left, right, mostEvents, found);
    }
    return found;
}

}  // namespace gpuscope::inspect
