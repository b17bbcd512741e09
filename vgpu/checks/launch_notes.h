// Pairs each dispatch with the OpenCL launch that it comes from, and finds that launch's buffers in memory.
#pragma once

#include <filesystem>
#include <list>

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
    std::filesystem::path path_;
    int process_;
    int64_t bytesRead_ = 0;
    std::list<decode::LaunchNote> pending_;
};

}  // namespace gpuscope::vgpu
