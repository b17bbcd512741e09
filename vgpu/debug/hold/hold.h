// The file in which a device process leaves one launch for the debugger: its registers, and a copy of all memory.
//
// A device with a hold executes the dispatches before that launch, skips the program's draws, and is never lost.
#pragma once

#include <string>

#include "decode/packets/register_state.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

class Hold {
public:
    // Both sides map it. They take turns, since the debugger looks only while the replay is idle.
    struct Header {
        bool isArmed;
        uint32_t wanted;  // Which of the dispatches since then to keep, from 0.
        uint32_t seen;
        uint64_t skippedDraws;
        uint64_t failures;
        std::array<char, 1024> firstFailure;

        Triple ends;
        uint32_t registerCount;
        uint32_t rangeCount;
        std::array<std::pair<uint32_t, uint32_t>, 1 << 16> registers;  // Offset and value.
        std::array<MappedRange, 1 << 16> ranges;                       // In this file.
    };

    // Gives an empty file its size.
    explicit Hold(int fd);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

    const Header& header() const { return *header_; }
    void arm(uint32_t wanted);

    // True for a draw that is not to be executed.
    bool skips(const decode::Packet& packet, const decode::RegisterState& registers);
    // True when the dispatch is not to be executed.
    bool keeps(const decode::RegisterState& registers, const Triple& ends, const AddressSpace& memory);
    // Takes note of what would have lost the device.
    void forgive(const std::string& cause);

private:
    void copy(const AddressSpace::Window& window) const;

    int fd_;
    Header* header_;
};

// The one that the device process was started with, or null.
Hold* deviceHold();

}  // namespace gpuscope::vgpu
