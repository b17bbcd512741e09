// Finds waits that nothing satisfies, by following what the packets of a whole run write.
//
// Writes by shaders are not seen, and writes by the CPU only up to the submission that waits.
#pragma once

#include <map>

#include "decode/check/addresses.h"
#include "decode/packets/register_state.h"

namespace gpuscope::decode {

class WaitChecker {
public:
    // `queue` tells apart the streams that run beside one another. Packets come in the order of submission.
    // Returns whether the packet is a wait that may be endless.
    bool see(const Packet& packet, PacketId id, uint32_t queue, const GpuMemory* memory);

    // Once all are seen: a later submission to another queue can still end a wait.
    std::vector<std::pair<PacketId, Finding>> endlessWaits() const;

private:
    struct Write {
        std::optional<uint32_t> value;
        uint32_t submission;
    };
    struct Suspect {
        PacketId id;
        uint32_t queue;
        std::optional<GpuAddress> address;
        Finding finding;
    };

    void addBulkWrite(GpuAddress start, GpuAddress end);
    void seeWait(const Packet& packet, PacketId id, uint32_t queue, const GpuMemory* memory);

    std::map<GpuAddress, std::map<uint32_t, Write>> writes_;  // The last to each word, by queue.
    std::map<GpuAddress, GpuAddress> bulkWrites_;             // This submission's, joined: start and end.
    uint32_t submission_ = 0;
    std::vector<Suspect> suspects_;
};

}  // namespace gpuscope::decode
