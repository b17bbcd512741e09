// Runs a compute launch: its work-groups on threads, and the waves of each group in turn.
#pragma once

#include <memory>

#include "decode/chips/chip.h"
#include "decode/packets/shader_launch.h"
#include "vgpu/waves/address_space.h"

namespace gpuscope::vgpu {

class Code;
class Observer;

using Triple = std::array<uint32_t, 3>;

constexpr uint32_t kLargestGroup = 2048;  // In work-items.
constexpr uint64_t kDefaultInstructionLimit = uint64_t{1} << 30;

struct Launch {
    decode::ShaderLaunch shader;
    Triple firstGroup{};
    Triple endGroup{};
    Triple lastGroupSize{};  // The last group along an axis may be smaller.
    uint32_t floatMode = 0;  // What MODE starts as.
    uint64_t borderColors = 0;

    // What the hardware puts in the SGPRs after the user's, in this order.
    std::array<bool, 3> loadsGroupId{};
    bool loadsGroupInfo = false;
    bool loadsScratchOffset = false;

    uint32_t scratchWaves = 0;                             // How many the scratch buffer has room for.
    uint64_t instructionLimit = kDefaultInstructionLimit;  // For the waves of one work-group together.

    // Throws for a launch whose work-groups no hardware could run.
    uint64_t groupCount() const;
    // Work-groups are numbered from 0, with X changing fastest.
    Triple groupNumbered(uint64_t number) const;
};

class Executor {
public:
    Executor(const decode::Chip& chip, const AddressSpace& memory);
    ~Executor();

    // Throws with the cause, the work-group, the wave and the instruction when the kernel cannot go on.
    // With observers, there are at most as many threads, each with its own; one hears of every group in order.
    void run(const Launch& launch, std::span<Observer* const> observers = {});

    static size_t threadCount();

    // The translated code of a shader, brought up to date with memory. It stays valid until the next run().
    Code& codeAt(decode::GpuAddress address);

private:
    struct Kept;

    const decode::Chip& chip_;
    const AddressSpace& memory_;
    std::unique_ptr<Kept> kept_;
};

}  // namespace gpuscope::vgpu
