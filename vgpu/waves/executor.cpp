#include "vgpu/waves/executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "vgpu/waves/work_group.h"

namespace gpuscope::vgpu {

// What outlives a launch, since programs start the same kernels again and again.
struct Executor::Kept {
    RememberingDecoder decoder;
    std::map<decode::GpuAddress, Code> shaders;
    std::deque<WorkGroup> workers;
};

Executor::Executor(const decode::Chip& chip, const AddressSpace& memory) : chip_(chip), memory_(memory) {}
Executor::~Executor() = default;

namespace {

constexpr size_t kMostKeptShaders = 256;

// Each thread has the scratch memory of one work-group.
uint64_t threadsWithScratch(const Launch& launch) {
    if (!launch.loadsScratchOffset || !launch.shader.scratchBytesPerWave) return UINT64_MAX;
    const uint32_t groups = launch.scratchWaves / waveCount(launch.shader.groupSize);
    if (!groups) throw std::runtime_error("COMPUTE_TMPRING_SIZE has no room for the waves of one work-group");
    return groups;
}

}  // namespace

uint64_t Launch::groupCount() const {
    uint64_t count = 1, items = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
        if (endGroup[axis] <= firstGroup[axis]) return 0;
        if (__builtin_mul_overflow(count, endGroup[axis] - firstGroup[axis], &count))
            throw std::runtime_error("a dispatch has more than 2^64 work-groups");
        if (lastGroupSize[axis] > shader.groupSize[axis])
            throw std::runtime_error("a dispatch's partial work-group is larger than its full one");
        items *= shader.groupSize[axis];
    }
    if (items == 0 || items > kLargestGroup)
        throw std::runtime_error(fmt::format("a work-group has {} work-items, not 1 to {}", items, kLargestGroup));
    return count;
}

Triple Launch::groupNumbered(uint64_t number) const {
    const uint32_t columns = endGroup[0] - firstGroup[0], rows = endGroup[1] - firstGroup[1];
    return {firstGroup[0] + uint32_t(number % columns), firstGroup[1] + uint32_t(number / columns % rows),
            firstGroup[2] + uint32_t(number / columns / rows)};
}

size_t Executor::threadCount() {
    static const size_t cores = std::max(1U, std::thread::hardware_concurrency());
    return cores;
}

Code& Executor::codeAt(decode::GpuAddress address) {
    if (!kept_) kept_.reset(new Kept{RememberingDecoder(chip_)});
    Code& code = kept_->shaders.try_emplace(address, chip_, kept_->decoder, memory_).first->second;
    code.refresh();
    return code;
}

void Executor::run(const Launch& launch, std::span<Observer* const> observers) {
    const uint64_t total = launch.groupCount();
    if (total == 0) return;
    if (kept_ && kept_->shaders.size() > kMostKeptShaders) kept_->shaders.clear();
    Code& code = codeAt(launch.shader.code);

    const uint64_t cores = observers.empty() ? threadCount() : observers.size();
    const uint64_t threads = std::min({cores, total, threadsWithScratch(launch)});
    while (kept_->workers.size() < threads) kept_->workers.emplace_back(memory_, uint32_t(kept_->workers.size()));

    const uint64_t batch = std::clamp<uint64_t>(total / threads / 16, 1, 64);
    std::atomic<uint64_t> taken = 0;
    std::stop_source stop;
    std::exception_ptr failure;
    const auto work = [&](size_t worker) {
        WorkGroup& group = kept_->workers[worker];
        Observer* const observer = observers.empty() ? nullptr : observers[worker];
        const std::stop_token stopped = stop.get_token();
        try {
            for (uint64_t first = 0; !stop.stop_requested() && (first = taken.fetch_add(batch)) < total;) {
                for (uint64_t at = first; at < std::min(first + batch, total); ++at) {
                    group.start(launch, code, launch.groupNumbered(at), observer);
                    group.finish(stopped);
                }
            }
        } catch (...) {
            if (stop.request_stop()) failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> others;
        for (size_t worker = 1; worker < threads; ++worker) others.emplace_back(work, worker);
        work(0);
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace gpuscope::vgpu
