// Pairs each dispatch with the OpenCL launch that it comes from, and finds that launch's buffers in memory.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>

#include "decode/analysis/resource_uses.h"
#include "decode/kernel_log/kernel_log.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

struct ArgumentBuffer {
    uint32_t argument = 0;
    uint32_t offset = 0;  // Of its pointer, in the argument block.
    uint64_t address = 0;
    uint64_t bytes = 0;
};

struct NotedLaunch {
    decode::LaunchNote note;
    std::optional<decode::GpuAddress> block;  // Where its arguments are, if they were found.
    std::vector<ArgumentBuffer> buffers;
};

class LaunchNotes {
public:
    // It reads the notes of one process.
    LaunchNotes(std::filesystem::path path, int process) : path_(std::move(path)), process_(process) {}

    bool arePending();

    // Nothing for a dispatch of the driver's own.
    std::optional<NotedLaunch> take(const Launch& launch, const decode::Program& program,
                                    const decode::ResourceUses& uses, const AddressSpace& memory);

private:
    using Size = std::array<uint64_t, 3>;

    // The first of each queue that has one, in the order of launch.
    std::vector<decode::LaunchNote*> nextOfSize(const Size& size);

    std::filesystem::path path_;
    int process_;
    int64_t bytesRead_ = 0;
    // By size and queue, since a program may have enqueued any number. Those that are void go when they come first.
    std::map<Size, std::map<uint64_t, std::deque<decode::LaunchNote>>> pending_;
    std::map<uint64_t, uint64_t> firstOpen_;  // By queue: the launches before this number are over.
    std::set<uint64_t> refused_;
};

}  // namespace gpuscope::vgpu
