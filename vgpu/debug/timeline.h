// A launch as one fixed sequence of steps, which can be gone through in both directions.
//
// Work-groups run one after the other, from a chosen one round to the one before it, and their waves take turns. Going
// back restores a checkpoint and runs forward from there.
#pragma once

#include <functional>
#include <unordered_map>

#include "vgpu/waves/observer.h"
#include "vgpu/waves/work_group.h"

namespace gpuscope::vgpu {

class Timeline : private Observer {
public:
    static constexpr uint32_t kMostWaves = kLargestGroup / kLanes;
    static constexpr uint32_t kNoWave = UINT32_MAX;

    // A step is one instruction of one wave, or the start of the next work-group.
    struct Clock {
        uint64_t time = 0;
        uint64_t group = 0;  // How many have run before this one.
        uint64_t groupStart = 0;
        uint32_t wave = 0;  // That runs next; kNoWave once the group has ended.
        uint32_t inTurn = 0;
        std::array<uint64_t, kMostWaves> executed{};
    };

    struct Fault {
        uint64_t time;
        std::string cause;
        std::optional<unsigned> lane;
    };

    Timeline(const decode::Chip& chip, const AddressSpace& memory, Launch launch);

    // Undoes all, and puts that work-group first.
    void startWith(const Triple& group);

    // One step. False at the end of the launch, and before an instruction that faults. `observer` hears of its
    // accesses.
    bool advance(Observer* observer = nullptr);
    void seek(uint64_t time);
    // Goes to the last checkpoint of which that holds, or to the first.
    void rewind(const std::function<bool(const Clock&)>& isEarlyEnough);

    const Clock& clock() const { return clock_; }
    const WorkGroup& group() const { return group_; }
    const Wave* nextWave() const { return clock_.wave == kNoWave ? nullptr : &group_.waves()[clock_.wave]; }
    // Set while the next instruction is one that has faulted.
    const Fault* fault() const { return fault_ && fault_->time == clock_.time ? &*fault_ : nullptr; }

    const Launch& launch() const { return launch_; }
    const AddressSpace& memory() const { return memory_; }
    uint64_t groupCount() const { return groupCount_; }
    // Makes `copy` what the present group is now.
    void copyGroupTo(WorkGroup& copy);

    // Called every so often between steps. What it throws leaves a valid state.
    std::function<void()> poll;

private:
    static constexpr uint64_t kPieceBytes = 256;

    struct Checkpoint {
        Clock clock;
        WorkGroup::Snapshot group;
        // What the memory that was written between this and the next held before, by address.
        std::unordered_map<uint64_t, std::array<std::byte, kPieceBytes>> pieces;
    };

    void accesses(const Wave& wave, uint64_t instructionAddress, const Access& access) override;
    void keepPiece(uint64_t address);
    std::optional<unsigned> strayLane() const;
    void startGroup();
    void passTurn();
    void addCheckpoint();
    size_t leastMissed() const;
    void dropCheckpoint(size_t index);

    const AddressSpace& memory_;
    const Launch launch_;
    RememberingDecoder decoder_;
    Code code_;
    WorkGroup group_;
    const uint64_t groupCount_ = launch_.groupCount();
    uint64_t firstGroup_ = 0;
    uint64_t mostPieces_ = 0;

    Clock clock_;
    std::vector<Checkpoint> checkpoints_;
    std::optional<Fault> fault_;
    uint64_t lastPiece_ = UINT64_MAX;  // It is in the last checkpoint.
    Observer* observer_ = nullptr;
    Access lastAccess_{};  // To tell which lane faulted.
    uint64_t lastAccessTime_ = UINT64_MAX;
};

}  // namespace gpuscope::vgpu
