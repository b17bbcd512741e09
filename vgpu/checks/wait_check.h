// Finds a register that is read while the load that writes it may still be on its way.
#pragma once

#include "vgpu/checks/findings.h"

namespace gpuscope::vgpu {

class WaitCheck {
public:
    WaitCheck(decode::Generation generation, Findings& findings) : generation_(generation), findings_(findings) {}

    void startGroup(size_t waves);
    void check(const Wave& wave, const decode::Instruction& instruction);

private:
    // What s_waitcnt counts. LDS and scalar memory share lgkmcnt.
    enum Queue : uint8_t { VectorMemory, Lds, ScalarMemory };

    // Operations are numbered in each queue, and go on being so from one work-group to the next.
    struct Load {
        uint64_t number = 0;
        uint64_t address = 0;
        Queue queue = VectorMemory;
    };
    struct Counters {
        std::array<uint64_t, 3> issued{};
        std::array<uint64_t, 3> done{};
        std::array<Load, kVgprCount + decode::sgpr::kCount + 2 * kSpareRegisters> loads{};  // VGPRs, then SGPRs.
    };

    void checkReads(const Wave& wave, const decode::Instruction& instruction, const Counters& counters);
    void wait(uint32_t word, Counters& counters) const;

    decode::Generation generation_;
    Findings& findings_;
    std::vector<Counters> waves_;
};

}  // namespace gpuscope::vgpu
