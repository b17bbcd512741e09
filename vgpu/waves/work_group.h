// The waves and LDS of one work-group. A thread has one, and runs one group after another in it.
#pragma once

#include <stop_token>

#include "vgpu/waves/code.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

constexpr uint32_t waveCount(const Triple& size) { return (size[0] * size[1] * size[2] + kLanes - 1) / kLanes; }

class WorkGroup {
public:
    // All that changes as the group runs, but for memory. Scratch is memory too.
    struct Snapshot {
        std::vector<ScalarState> waves;
        std::vector<Lanes> vgprs;  // Those that the launch allocates, wave after wave.
        std::vector<std::byte> lds;
    };

    // `slot` tells its scratch memory from that of the groups that run beside it.
    WorkGroup(const AddressSpace& memory, uint32_t slot) : memory_(memory), slot_(slot) {}

    // Puts each wave at the first instruction. The launch, the code and the observer must outlive the group's run.
    void start(const Launch& launch, Code& code, const Triple& id, Observer* observer = nullptr);

    // Runs it to its end. Throws with the cause, the wave and the instruction when it cannot go on.
    void finish(const std::stop_token& stop = {});

    // Runs one instruction of a wave that is Running. Throws the bare cause, and the PC is then at that instruction.
    void step(uint32_t wave);
    // Call it after a step. Once no wave is Running, it tells the observer, and lets those at a barrier go on.
    void passBarrierOrEnd();

    bool hasEnded() const { return !any(WaveStatus::Running) && !any(WaveStatus::AtBarrier); }
    const Launch& launch() const { return *launch_; }
    const Triple& id() const { return id_; }
    const Triple& size() const { return size_; }
    std::span<const Wave> waves() const { return std::span(waves_).first(count_); }
    std::span<Wave> waves() { return std::span(waves_).first(count_); }
    std::span<const std::byte> lds() const { return lds_; }
    uint32_t vgprCount() const;

    // The lanes of a wave that have a work-item, and which that is within the group and within the launch.
    uint64_t lanesOf(uint32_t wave) const;
    Triple localItem(uint32_t wave, unsigned lane) const;
    Triple globalItem(uint32_t wave, unsigned lane) const;

    Snapshot save() const;
    // The snapshot is of the group that was last started.
    void restore(const Snapshot& snapshot);

private:
    bool any(WaveStatus status) const;
    void numberItems();
    void startWave(uint32_t number);
    [[noreturn]] void fail(const Wave& wave, const char* cause) const;

    const AddressSpace& memory_;
    uint32_t slot_;
    const Launch* launch_ = nullptr;
    Code* code_ = nullptr;
    Observer* observer_ = nullptr;
    Triple id_{};
    Triple size_{};
    uint32_t count_ = 0;
    std::vector<std::array<Lanes, 3>> items_;  // What v0 to v2 of each wave start as, for a group of `size_`.
    std::vector<Wave> waves_;
    std::vector<std::byte> lds_;
};

}  // namespace gpuscope::vgpu
