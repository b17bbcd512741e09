#include "vgpu/waves/work_group.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuscope::vgpu {
namespace {

// Waves take turns this long, so one that spins on another's store lets it happen.
constexpr uint64_t kTurnInstructions = 1 << 14;

// M0 holds the distance, and in bits 12 to 15 which operands take it.
void runIndexed(Wave& wave, Step step) {
    const uint32_t distance = wave.m0() & 0xff, operands = wave.m0() >> 12;
    for (size_t i = 0; i < step.sources.size(); ++i) {
        if (operands >> i & 1) moveRelative(step.sources[i], distance, false);
    }
    if (operands & 8) moveRelative(step.result, distance, true);
    step.run(wave, step);
}

// Returns how many instructions ran. After a throw, the wave's PC is at the one that failed.
uint64_t takeTurn(Wave& wave, Code& code, const Block* entry) {
    uint64_t count = 0;
    for (const Block* block = nullptr; wave.status == WaveStatus::Running && count < kTurnInstructions;) {
        block = !block && entry->address == wave.pc ? entry : &code.blockAt(wave.pc, block);
        wave.pc = block->end;
        for (const Step& step : block->steps) {
            try {
                wave.indexesVgprs&& step.isVectorAlu ? runIndexed(wave, step) : step.run(wave, step);
            } catch (...) {
                wave.pc = step.address;
                throw;
            }
        }
        count += block->instructions;
    }
    return count;
}

// Gives each lane its place in the group, from `item` on, and returns the mask of those that have one.
uint64_t numberLanes(Wave& wave, const Triple& size, Triple& item) {
    unsigned lane = 0;
    for (; lane < kLanes && item[2] < size[2]; ++lane) {
        for (size_t axis = 0; axis < 3; ++axis) wave.vgprs[axis][lane] = item[axis];
        if (++item[0] < size[0]) continue;
        item[0] = 0;
        if (++item[1] < size[1]) continue;
        item[1] = 0;
        ++item[2];
    }
    return lane == kLanes ? ~uint64_t{0} : (uint64_t{1} << lane) - 1;
}

}  // namespace

// Registers and LDS start as zeros, so that a kernel that reads them first gives the same result on every run.
std::span<Wave> WorkGroup::start(const Launch& launch, const Triple& id) {
    const decode::ShaderLaunch& shader = launch.shader;
    Triple size{}, item{};
    for (size_t axis = 0; axis < 3; ++axis)
        size[axis] = id[axis] + 1 == launch.endGroup[axis] ? launch.lastGroupSize[axis] : shader.groupSize[axis];
    const uint32_t count = waveCount(size);
    while (waves_.size() < count) waves_.emplace_back(memory_);
    lds_.assign(shader.ldsBytes, std::byte{});

    for (uint32_t number = 0; number < count; ++number) {
        Wave& wave = waves_[number];
        std::fill_n(wave.vgprs.begin(), std::min<uint32_t>(shader.vgprs, kVgprCount), Lanes{});
        wave.sgprs = {};
        wave.setPair(decode::sgpr::kExec, numberLanes(wave, size, item));
        size_t next = 0;
        for (const auto& value : shader.userSgprs) wave.sgprs[next++] = value.value_or(0);
        for (size_t axis = 0; axis < 3; ++axis) {
            if (launch.loadsGroupId[axis]) wave.sgprs[next++] = id[axis];
        }
        if (launch.loadsGroupInfo) wave.sgprs[next++] = uint32_t{number == 0} << 31 | number << 6 | count;
        if (launch.loadsScratchOffset)
            wave.sgprs[next] = (slot_ * waveCount(shader.groupSize) + number) * shader.scratchBytesPerWave;
        wave.pc = uint64_t(shader.code);
        wave.mode = launch.floatMode;
        wave.indexesVgprs = false;
        wave.status = WaveStatus::Running;
        wave.lds = lds_;
        wave.memory = MemoryCursor(memory_);
    }
    return std::span(waves_).first(count);
}

void WorkGroup::run(const Launch& launch, Code& code, const Triple& id, const std::stop_source& stop) {
    const std::span<Wave> waves = start(launch, id);
    const auto any = [&](WaveStatus status) { return std::ranges::find(waves, status, &Wave::status) != waves.end(); };
    const Block* entry = &code.blockAt(uint64_t(launch.shader.code), nullptr);
    for (uint64_t executed = 0; any(WaveStatus::Running) && !stop.stop_requested();) {
        for (Wave& wave : waves) {
            try {
                executed += takeTurn(wave, code, entry);
                if (executed > launch.instructionLimit && wave.status != WaveStatus::Ended) {
                    throw std::runtime_error(
                        fmt::format("a kernel was stopped after {} instructions in one work-group "
                                    "(GPUSCOPE_VGPU_INSTRUCTION_LIMIT)",
                                    launch.instructionLimit));
                }
            } catch (const std::runtime_error& error) {
                throw std::runtime_error(
                    fmt::format("{}: `{}` at offset {:#x} of the kernel at {:#x}, in wave {} of "
                                "work-group ({}) with EXEC {:#x}",
                                error.what(), code.textAt(wave.pc), int64_t(wave.pc - entry->address), entry->address,
                                &wave - waves.data(), fmt::join(id, ", "), wave.exec()));
            }
        }
        if (any(WaveStatus::Running)) continue;
        // A barrier does not wait for waves that have ended.
        for (Wave& wave : waves) {
            if (wave.status == WaveStatus::AtBarrier) wave.status = WaveStatus::Running;
        }
    }
}

}  // namespace gpuscope::vgpu
