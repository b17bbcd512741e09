// Follows the registers that one submission sets, and turns its packets into launches and draws.
#pragma once

#include "decode/packets/register_state.h"
#include "vgpu/commands/command_processor.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

class CheckedRun;

class ShaderPipeline : public Pipeline {
public:
    // `uploadsLeft` is given in a replay, and counts down the texels that shaders may still write. What they cannot
    // execute is then skipped.
    ShaderPipeline(const decode::Chip& chip, const AddressSpace& memory, Executor& executor, CheckedRun* checked,
                   uint64_t instructionLimit, uint64_t* uploadsLeft)
        : chip_(chip),
          memory_(memory),
          executor_(executor),
          checked_(checked),
          registers_(chip.generation),
          instructionLimit_(instructionLimit),
          uploadsLeft_(uploadsLeft) {}

    bool execute(std::span<const uint32_t> words) override;

private:
    bool copyData(const decode::Packet& packet);
    bool writeSampleCounts(const decode::Packet& packet);
    Triple groupCounts(const decode::Packet& packet) const;
    void dispatch(Triple ends);
    void draw(const decode::Packet& packet);
    bool affords(double texels);

    const decode::Chip& chip_;
    const AddressSpace& memory_;
    Executor& executor_;
    CheckedRun* checked_;  // Null without `run --check`.
    decode::RegisterState registers_;
    uint64_t instructionLimit_;
    uint64_t* uploadsLeft_;
    uint64_t passedSamples_ = 0;
};

}  // namespace gpuscope::vgpu
