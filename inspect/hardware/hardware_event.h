// What one event, or one dump, asks of the hardware: its packets, and its draws and dispatches with their state.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "decode/packets/hardware_draw.h"
#include "decode/packets/relocations.h"
#include "inspect/runs/run_data.h"

namespace gpuscope::inspect {

struct EventPacket {
    decode::Packet packet;         // On the radeon interface, with its addresses relocated.
    std::optional<uint32_t> draw;  // The entry of HardwareEvent::draws that it starts.
    bool skipped = false;          // It is in a preamble that the kernel had no need to run.
    uint32_t firstRelocation = 0;  // Its entries in EventSubmission::relocations.
    uint32_t relocationCount = 0;
};

struct EventSubmission {
    Submission submission;
    std::shared_ptr<const SubmissionMemory> memory;  // Null for a dump.
    std::vector<EventPacket> packets;                // A PacketId's `packet` is an index here.
    std::vector<decode::Relocation> relocations;
    std::vector<decode::RelocationFault> relocationFaults;
    std::shared_ptr<const void> words;  // Keeps what the packets point at.
};

struct ShownRegister {
    decode::DecodedWord word;
    decode::PacketId setBy;
    std::optional<uint32_t> before;  // At the previous draw.

    bool changed() const { return before != word.value; }
};

struct EventDraw {
    decode::HardwareDraw hardware;
    decode::PacketId packet;
    // False for the driver's own work: blits, clears, decompression, uploads; and where no event says whose it is.
    bool byApplication = false;
    std::shared_ptr<const SubmissionMemory> memory;  // Null for a dump.
    // The state at the ring's previous draw or dispatch, which may be an earlier event's.
    decode::RegisterState previous;

    // All that are known, by offset.
    std::vector<ShownRegister> registers() const;
};

// A draw past this many is listed as a packet, and its state is not kept.
constexpr size_t kMaxDrawsKept = 16384;

// It must not outlive the RunData that it came from.
struct HardwareEvent {
    decode::Chip chip;
    std::vector<EventSubmission> submissions;
    std::vector<EventDraw> draws;
    size_t drawsLeftOut = 0;
    bool isOfEvent = false;  // Else nothing is known of whose each draw is.

    bool hasFault() const;
    // The one to show when the user names none: the application's first, or else the driver's last.
    std::optional<uint32_t> mainDraw() const;
    // Throws when there is no such draw; with no index, when there is none at all.
    const EventDraw& draw(std::optional<uint32_t> index) const;
    // Null for a packet of an earlier event.
    const EventPacket* packet(decode::PacketId id) const;
};

// Decodes the events of one run. It keeps register state at intervals, so that any event is quick to reach again.
class HardwareRun {
public:
    explicit HardwareRun(const RunData& data);
    ~HardwareRun();

    // `asked` is what the API call itself was: a draw, a dispatch, or neither.
    HardwareEvent event(storage::EventId event, std::optional<decode::LaunchKind> asked);
    // For runs whose submissions are not tied to events. `submissions` are consecutive ones of this run.
    HardwareEvent submissions(std::span<const Submission> submissions, std::optional<decode::LaunchKind> asked = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Words from elsewhere, as one submission that starts with no register known.
HardwareEvent decodeDump(const decode::Chip& chip, decode::Ring ring, std::vector<uint32_t> words);

}  // namespace gpuscope::inspect
