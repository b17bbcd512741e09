// inspection_traces FILE DRAW LAST: prints what inspecting those events changes in the rest of the replay.
#include <fmt/core.h>

#include "tests/draws/inspection.h"

int main(int argc, char** argv) try {
    using namespace gpuscope;
    if (argc != 4) throw std::runtime_error("usage: inspection_traces FILE DRAW LAST");
    inspect::Session session(argv[1]);
    const auto event = [&](int index) { return session.event(inspect::EventId{std::stoull(argv[index])}); };
    for (const std::string& trace : test::tracesOfInspecting(session, event(2), event(3))) fmt::print("{}\n", trace);
} catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    return 2;
}
