// Follows the registers that one submission sets, and turns its dispatch packets into launches.
#pragma once

#include "decode/packets/register_state.h"
#include "vgpu/commands/command_processor.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

class ShaderPipeline : public Pipeline {
public:
    ShaderPipeline(const decode::Chip& chip, const AddressSpace& memory, Executor& executor, uint64_t instructionLimit)
        : chip_(chip),
          memory_(memory),
          executor_(executor),
          registers_(chip.generation),
          instructionLimit_(instructionLimit) {}

    bool execute(std::span<const uint32_t> words) override;

private:
    bool copyData(std::span<const uint32_t> words);
    bool writeSampleCounts(std::span<const uint32_t> words);
    Triple indirectCounts(const decode::Packet& packet) const;
    void dispatch(Triple ends);

    const decode::Chip& chip_;
    const AddressSpace& memory_;
    Executor& executor_;
    decode::RegisterState registers_;
    uint64_t instructionLimit_;
};

}  // namespace gpuscope::vgpu
