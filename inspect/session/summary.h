// What a capture holds, in a few figures.
#pragma once

#include "inspect/session/session.h"

namespace gpuscope::inspect {

struct ProcessSummary {
    uint32_t id = 0;
    int pid = 0;
    uint32_t threads = 0;
    std::string command;
};

struct CallNote {
    CallId call{};
    std::string kind, text;
};

struct Summary {
    int formatVersion = 0;
    uint64_t fileBytes = 0;
    bool hasChecksums = false;
    std::string command, environment;
    std::string ending;     // "exited with status 0"; empty when gpuscope did not see the end.
    bool complete = false;  // Everything that the program did until it ended is in the file.
    uint64_t calls = 0, events = 0, frames = 0;
    std::vector<ProcessSummary> processes;
    std::vector<storage::Run> runs;
    std::vector<uint64_t> bookmarks;  // Frames.
    uint64_t noteCount = 0;
    std::vector<CallNote> notes;  // The first few, with calls in flight before the rest.
};

Summary summarise(const Session& session);

}  // namespace gpuscope::inspect
