// One captured process's OpenCL objects, by their recorded handles.
#pragma once

#include <map>
#include <unordered_map>

#include "api/cl.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

// Added to builds for inspection, so that the driver tells the arguments' names and types.
constexpr const char* kArgumentInfoOption = " -cl-kernel-arg-info";

struct ClObject {
    void* actual = nullptr;  // Null when the replay could not make it.
    api::Fn createdBy{};
    uint64_t createdAt = 0;
    bool standsIn = false;   // A device or platform other than the recorded one.
    bool undefined = false;  // Memory that nothing has written yet.

    bool isMemory() const;
    bool isSampler() const;
};

struct ClKernelArgument {
    bool set = false;
    uint64_t size = 0;
    std::vector<uint8_t> value;  // Empty for local memory.
    uint64_t svmAddress = 0;
};

struct SvmAllocation {
    uint64_t createdAt = 0, size = 0;
    cl_context context = nullptr;
};

struct ClObjects {
    std::unordered_map<uint64_t, ClObject> byHandle;
    std::map<uint64_t, SvmAllocation> svm;                 // By recorded address.
    std::unordered_map<cl_program, ShaderSource> sources;  // Also of those made from binaries.
    std::unordered_map<cl_program, std::string> buildOptions;
    std::unordered_map<cl_kernel, std::vector<ClKernelArgument>> arguments;  // Kept only for inspection.
    std::map<cl_command_queue, int> queues;                                  // With the program's count of references.
    std::map<uint64_t, int> memoryReferences;                                // By recorded handle.
    int openUserEvents = 0;

    const ClObject* find(uint64_t handle) const {
        const auto found = byHandle.find(handle);
        return found == byHandle.end() ? nullptr : &found->second;
    }
    // The memory object or sampler that a kernel's argument holds, if it is one.
    const ClObject* objectIn(std::span<const std::byte> argument) const;
};

}  // namespace gpuscope::replay
