// Compares two events, runs or captures by their calls, state, registers, descriptors and constants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/resources/radeon_run.h"

namespace gpuscope::inspect {

struct DiffSide {
    std::string path;
    std::optional<EventId> event;
    std::optional<std::string> run;
};

// FILE[:EVENT][@RUN]. Text that names an existing file is that file, whatever characters it has.
DiffSide parseDiffSide(const std::string& text);

enum class DiffSection : uint8_t { Calls, State, Draws, Registers, Descriptors, Constants };

std::string_view nameOf(DiffSection section);

struct Difference {
    DiffSection section{};
    std::string subject;  // "DB_DEPTH_CONTROL.ZFUNC", "fragment image bricks: WIDTH". Empty for a call.
    // Absent on the side that lacks it.
    std::optional<std::string> before;
    std::optional<std::string> after;
};

struct EventDifferences {
    // Absent on the side that lacks it. Both are, for the calls after the last event and for runs with no events.
    std::optional<Event> before;
    std::optional<Event> after;
    std::vector<Difference> differences;
};

// One side of a comparison. It has no run when its capture has none on a Radeon.
struct ComparedRun {
    Session& session;
    RadeonRun* run = nullptr;
};

// Calls, from the event before; and the application's hardware draws, or all of them where it has none. Addresses are
// not compared, except that one may be null.
std::vector<Difference> compareEvents(ComparedRun before, const Event& first, ComparedRun after, const Event& second);

struct CaptureDifferences {
    std::vector<EventDifferences> events;  // Only those that differ.
    uint64_t eventsCompared = 0;
    bool stoppedEarly = false;
    std::vector<std::string> notes;  // What could not be compared.
};

// With no event on either side, events are aligned by their functions, and compared until `mostEvents` differ. An
// event on one side alone holds for both.
CaptureDifferences compareSides(const DiffSide& before, const DiffSide& after, size_t mostEvents);

}  // namespace gpuscope::inspect
