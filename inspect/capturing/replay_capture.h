// Replays a capture from its start, on this machine's driver or as a new run on a virtual chip or another Mesa.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "decode/chips/chip.h"
#include "replay/protocol/messages.h"
#include "storage/capture_file.h"

namespace gpuscope::inspect {

struct ReplayOptions {
    const decode::Chip* chip = nullptr;
    std::optional<std::string> mesa;  // The prefix of another build.
    std::optional<storage::EventId> lastEvent;
    bool verify = false;
    bool window = false;
    std::chrono::seconds hangLimit{120};
    // Returning false cancels the replay, which then throws.
    std::function<bool(uint64_t call, uint64_t end)> onProgress;
    std::vector<replay::SourceEdit> edits;
    storage::CaptureFile* runFile = nullptr;  // Takes the new run in place of the capture.
};

struct ReplayResult {
    replay::Report report;
    std::optional<storage::RunId> run;  // With a chip or a Mesa.
    std::string failure;                // Why it ended early: where it crashed or hung.

    bool isVerified() const {
        return failure.empty() && report.compared > 0 && report.mismatchCount == 0 && report.problemCount == 0;
    }
};

ReplayResult replayCapture(const std::string& path, const ReplayOptions& options);

}  // namespace gpuscope::inspect
