// What is shown beside another event, run, capture or shader file: their differences, shaders and pictures.
#pragma once

#include "inspect/diff/event_diff.h"
#include "inspect/explore/explorer.h"

namespace gpuscope::inspect {

// What is left empty is the same as on the first side.
struct OtherSide {
    std::string path;
    std::optional<EventId> event;
    std::string run;         // Of a shader file, the chip.
    bool allEvents = false;  // Whole captures, with all their shaders and no pictures.
    std::string texture;     // By default, what the event writes.
    bool inMemoryOrder = false;
};

struct Comparison {
    std::array<std::string, 2> titles;
    CaptureDifferences differences;
    std::array<std::vector<Shader>, 2> shaders;
};

// It keeps the other capture open between questions. For one thread at a time.
class Comparisons {
public:
    // `explorer` is null where `report` is on the shader file at `path`.
    Comparison compare(Explorer* explorer, const std::string& path, const EventReport& report, const OtherSide& side);
    // Apart from the rest, as it takes a replay of the draws. Throws, saying why, where there are none.
    std::array<ApiPicture, 2> pictures(Explorer* explorer, const std::string& path, const EventReport& report,
                                       const OtherSide& side);

private:
    // Null where either side is a shader file.
    Explorer* otherOf(Explorer* explorer, const std::string& path, const OtherSide& side);

    std::unique_ptr<Explorer> opened_;
};

// By its name where that says so. Reading a capture that SQLite has open in this process would drop its locks.
bool namesCapture(const std::string& path);

}  // namespace gpuscope::inspect
