// Has a virtual chip check the kernels that it executes, and gives its findings their names and source lines.
#pragma once

#include <optional>

#include "capture/recorder/child_process.h"
#include "decode/chips/chip.h"
#include "decode/kernel_log/kernel_log.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {

struct QuotedLine {
    std::string file;     // Empty for the program's own source.
    uint32_t number = 0;  // From 1; 0 when it is not known.
    std::string text;
};

struct PlacedKernelFinding {
    decode::KernelFinding finding;   // Its `times` counts all launches.
    std::string kernel;              // "kernel blur", "GL program 3".
    std::vector<QuotedLine> lines;   // One for each of its places.
    std::optional<uint64_t> launch;  // The first that had it, counting the process's OpenCL launches from 0.
    std::vector<std::string> notes;
};

struct KernelCheckReport {
    std::vector<PlacedKernelFinding> findings;  // In the order that they happened.
    uint64_t dispatches = 0;
    uint64_t unpairedLaunches = 0;  // OpenCL launches that no dispatch was found for, so with no buffer sizes.
};

class KernelCheck {
public:
    explicit KernelCheck(const decode::Chip& chip) : chip_(chip) {}

    void prepare(capture::Launch& launch) const;
    // Once the program has ended.
    KernelCheckReport report() const;

private:
    const decode::Chip& chip_;
    storage::ScratchFolder folder_;
};

}  // namespace gpuscope::inspect
