// Runs launches under all the checkers, and writes what they find where `run --check` reads it.
#pragma once

#include "decode/analysis/pointer_origins.h"
#include "vgpu/checks/buffer_check.h"

namespace gpuscope::vgpu {

class CheckedRun {
public:
    CheckedRun(const decode::Chip& chip, const AddressSpace& memory, const std::filesystem::path& folder, int process);

    // Throws as Executor::run does, once the findings up to there are written.
    void run(Executor& executor, const Launch& launch);

private:
    struct Kernel {
        decode::Program program;
        // By where the pointers are in the argument block.
        std::map<std::vector<uint32_t>, std::vector<decode::PointerOrigin>> origins;
    };

    Kernel& kernelAt(decode::GpuAddress address);
    static AllowedBuffers allowedBuffers(Kernel& kernel, const Launch& launch, const NotedLaunch& noted,
                                         const decode::ResourceUses& uses);
    void write(decode::KernelReport report, const Findings& findings, Executor& executor, const Launch& launch);

    const decode::Chip& chip_;
    const AddressSpace& memory_;
    std::filesystem::path findingsPath_;
    LaunchNotes notes_;
    std::map<decode::GpuAddress, Kernel> kernels_;
};

}  // namespace gpuscope::vgpu
