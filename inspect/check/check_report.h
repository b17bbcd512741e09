// Checks every submission of a run, or a dump, for what would stall or fault the GPU.
#pragma once

#include <set>

#include "decode/check/finding.h"
#include "inspect/hardware/hardware_event.h"

namespace gpuscope::inspect {

// Enough to find a packet in `show packets`, or in a hex dump.
struct PacketPlace {
    uint32_t index = 0;  // In the walk of its submission.
    std::string name;
    decode::GpuAddress buffer{};
    uint32_t offset = 0;
};

struct PlacedFinding {
    decode::Finding finding;
    Submission submission;
    std::optional<PacketPlace> packet;  // Nothing when it is about the whole submission.
    uint64_t repeats = 0;               // How often the same was found again later.
    // Of a submission that was refused or never completed: its draws, dispatches and waits, one a line.
    std::vector<std::string> inFlight;
};

constexpr size_t kMaxFindings = 1000;

struct CheckReport {
    std::vector<PlacedFinding> findings;  // In the order of the stream.
    uint64_t findingsLeftOut = 0;
    uint64_t submissions = 0;
    uint64_t packets = 0;
    uint64_t draws = 0;                   // And dispatches.
    std::set<uint32_t> unnamedRegisters;  // Byte offsets that were written and that the tables lack.
};

CheckReport checkRun(const RunData& data);
CheckReport checkDump(const HardwareEvent& dump);

}  // namespace gpuscope::inspect
