#include "vgpu/waves/work_group.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "vgpu/waves/observer.h"
#include "vgpu/waves/turns.h"

namespace gpuscope::vgpu {

uint64_t WorkGroup::lanesOf(uint32_t wave) const {
    const uint32_t left = size_[0] * size_[1] * size_[2] - wave * kLanes;
    return left >= kLanes ? kAllLanes : (uint64_t{1} << left) - 1;
}

Triple WorkGroup::localItem(uint32_t wave, unsigned lane) const {
    const uint32_t flat = wave * kLanes + lane;
    return {flat % size_[0], flat / size_[0] % size_[1], flat / size_[0] / size_[1]};
}

Triple WorkGroup::globalItem(uint32_t wave, unsigned lane) const {
    Triple item = localItem(wave, lane);
    for (size_t axis = 0; axis < 3; ++axis) item[axis] += id_[axis] * launch_->shader.groupSize[axis];
    return item;
}

uint32_t WorkGroup::vgprCount() const { return std::clamp<uint32_t>(launch_->shader.vgprs, 3, kVgprCount); }

bool WorkGroup::any(WaveStatus status) const {
    return std::ranges::find(waves(), status, &Wave::status) != waves().end();
}

void WorkGroup::numberItems() {
    count_ = waveCount(size_);
    items_.assign(count_, {});
    for (uint32_t flat = 0; flat < size_[0] * size_[1] * size_[2]; ++flat) {
        const Triple item = localItem(0, flat);
        for (size_t axis = 0; axis < 3; ++axis) items_[flat / kLanes][axis][flat % kLanes] = item[axis];
    }
    while (waves_.size() < count_) waves_.emplace_back(memory_);
}

// Registers and LDS start as zeros, so that a kernel that reads them first gives the same result on every run.
void WorkGroup::startWave(uint32_t number) {
    const decode::ShaderLaunch& shader = launch_->shader;
    Wave& wave = waves_[number];
    std::ranges::copy(items_[number], wave.vgprs.begin());
    std::memset(&wave.vgprs[3], 0, (vgprCount() - 3) * sizeof(Lanes));
    wave.sgprs = {};
    wave.setPair(decode::sgpr::kExec, lanesOf(number));
    size_t next = 0;
    for (const auto& value : shader.userSgprs) wave.sgprs[next++] = value.value_or(0);
    for (size_t axis = 0; axis < 3; ++axis) {
        if (launch_->loadsGroupId[axis]) wave.sgprs[next++] = id_[axis];
    }
    if (launch_->loadsGroupInfo) wave.sgprs[next++] = uint32_t{number == 0} << 31 | number << 6 | count_;
    if (launch_->loadsScratchOffset)
        wave.sgprs[next] = (slot_ * waveCount(shader.groupSize) + number) * shader.scratchBytesPerWave;
    wave.pc = uint64_t(shader.code);
    wave.mode = launch_->floatMode;
    wave.indexesVgprs = false;
    wave.status = WaveStatus::Running;
    wave.number = number;
    wave.block = nullptr;
    wave.lds = lds_;
    wave.memory = MemoryCursor(memory_);
    wave.observer = observer_;
    wave.chip = &code_->chip();
    wave.borderColors = launch_->borderColors;
}

void WorkGroup::start(const Launch& launch, Code& code, const Triple& id, Observer* observer) {
    launch_ = &launch;
    code_ = &code;
    observer_ = observer;
    id_ = id;
    Triple size{};
    for (size_t axis = 0; axis < 3; ++axis)
        size[axis] = id[axis] + 1 == launch.endGroup[axis] ? launch.lastGroupSize[axis] : launch.shader.groupSize[axis];
    if (std::exchange(size_, size) != size) numberItems();
    lds_.assign(launch.shader.ldsBytes, std::byte{});
    for (uint32_t number = 0; number < count_; ++number) startWave(number);
    if (observer_) observer_->groupStarted(*this);
}

WorkGroup::Snapshot WorkGroup::save() const {
    Snapshot snapshot{.lds = lds_};
    for (const Wave& wave : waves()) {
        snapshot.waves.push_back(static_cast<const ScalarState&>(wave));
        snapshot.vgprs.insert(snapshot.vgprs.end(), wave.vgprs.begin(), wave.vgprs.begin() + vgprCount());
    }
    return snapshot;
}

void WorkGroup::restore(const Snapshot& snapshot) {
    for (Wave& wave : waves()) {
        static_cast<ScalarState&>(wave) = snapshot.waves[wave.number];
        std::copy_n(&snapshot.vgprs[size_t{wave.number} * vgprCount()], vgprCount(), wave.vgprs.begin());
    }
    std::ranges::copy(snapshot.lds, lds_.begin());
}

// A barrier does not wait for waves that have ended.
void WorkGroup::passBarrierOrEnd() {
    if (any(WaveStatus::Running)) return;
    if (observer_) any(WaveStatus::AtBarrier) ? observer_->barrierReached(*this) : observer_->groupEnded(*this);
    for (Wave& wave : waves()) {
        if (wave.status == WaveStatus::AtBarrier) wave.status = WaveStatus::Running;
    }
}

void WorkGroup::step(uint32_t wave) { runInstruction(waves_[wave], *code_); }

void WorkGroup::fail(const Wave& wave, const char* cause) const {
    const auto entry = uint64_t(launch_->shader.code);
    throw std::runtime_error(fmt::format(
        "{}: `{}` at offset {:#x} of the kernel at {:#x}, in wave {} of work-group ({}) with EXEC {:#x}", cause,
        code_->textAt(wave.pc), int64_t(wave.pc - entry), entry, wave.number, fmt::join(id_, ", "), wave.exec()));
}

void WorkGroup::finish(const std::stop_token& stop) {
    for (uint64_t executed = 0; any(WaveStatus::Running) && !stop.stop_requested(); passBarrierOrEnd()) {
        for (Wave& wave : waves()) {
            try {
                executed += takeTurn(wave, *code_);
            } catch (const std::runtime_error& error) {
                fail(wave, error.what());
            }
            if (executed <= launch_->instructionLimit || wave.status == WaveStatus::Ended) continue;
            fail(wave, fmt::format("a kernel was stopped after {} instructions in one work-group "
                                   "(GPUSCOPE_VGPU_INSTRUCTION_LIMIT)",
                                   launch_->instructionLimit)
                           .c_str());
        }
    }
}

}  // namespace gpuscope::vgpu
