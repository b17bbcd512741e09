// The process that executes a launch for the debugger (vgpu/debug), and the memory that it shares with this one.
#pragma once

#include <memory>

#include "capture/recorder/file_descriptor.h"
#include "decode/chips/chip.h"
#include "decode/debug/messages.h"
#include "inspect/runs/run_data.h"

namespace gpuscope::inspect {

namespace debug = decode::debug;

// As the launch has left it at the engine's present step. Any thread may read it.
class LaunchMemory : public SubmissionMemory {
public:
    LaunchMemory();

    int descriptor() const { return file_->get(); }
    void setMappings(std::vector<debug::Mapping> mappings) { mappings_ = std::move(mappings); }

    size_t read(decode::GpuAddress address, std::span<std::byte> out) const override;
    // Only before the engine has started the launch.
    void write(decode::GpuAddress address, std::span<const std::byte> bytes) const;
    std::optional<BufferMapping> mappingAt(decode::GpuAddress address) const override;
    std::vector<decode::GpuAddress> listedAddresses() const override { return {}; }
    std::unique_ptr<SubmissionMemory> afterwards() const override { return std::make_unique<LaunchMemory>(*this); }
    bool missesWork() const override { return false; }

private:
    template <class Bytes, class Transfer>
    size_t transfer(decode::GpuAddress address, Bytes bytes, Transfer move) const;

    std::shared_ptr<const capture::FileDescriptor> file_;
    std::vector<debug::Mapping> mappings_;
};

class DebugEngine {
public:
    explicit DebugEngine(const decode::Chip& chip);
    DebugEngine(const DebugEngine&) = delete;
    DebugEngine& operator=(const DebugEngine&) = delete;
    ~DebugEngine();

    const std::shared_ptr<LaunchMemory>& memory() const { return memory_; }

    // Throws the engine's error. Work that is cancelled (inspect/cancellation.h) stops where it is, and is answered.
    debug::Reply ask(const debug::Request& request);

private:
    std::shared_ptr<LaunchMemory> memory_ = std::make_shared<LaunchMemory>();
    capture::FileDescriptor socket_;
    int pid_ = 0;
};

}  // namespace gpuscope::inspect
