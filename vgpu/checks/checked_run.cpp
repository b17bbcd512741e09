#include "vgpu/checks/checked_run.h"

#include <algorithm>
#include <deque>
#include <fstream>

#include "vgpu/checks/barrier_check.h"
#include "vgpu/checks/lds_check.h"
#include "vgpu/checks/wait_check.h"

namespace gpuscope::vgpu {
namespace {

constexpr size_t kMostKeptKernels = 256;

class Checkers : public Observer {
public:
    Checkers(decode::Generation generation, const AllowedBuffers& allowed)
        : allowed_(allowed), waits_(generation, findings), lds_(findings) {}

    void groupStarted(const WorkGroup& group) override {
        findings.enter(group);
        waits_.startGroup(group.waves().size());
        lds_.startGroup(group.lds().size());
    }
    void instructionStarts(const Wave& wave, const decode::Instruction& instruction) override {
        waits_.check(wave, instruction);
    }
    void accesses(const Wave& wave, uint64_t address, const Access& access) override {
        access.space == MemorySpace::Lds ? lds_.check(wave, address, access)
                                         : checkBuffers(allowed_, wave, address, access, findings);
    }
    void barrierReached(const WorkGroup&) override {
        checkBarrier(findings);
        lds_.settle();
    }
    void groupEnded(const WorkGroup&) override { lds_.settle(); }

    Findings findings;

private:
    const AllowedBuffers& allowed_;
    WaitCheck waits_;
    LdsCheck lds_;
};

}  // namespace

CheckedRun::CheckedRun(const decode::Chip& chip, const AddressSpace& memory, const std::filesystem::path& folder,
                       int process)
    : chip_(chip),
      memory_(memory),
      findingsPath_(folder / decode::kKernelFindingsFile),
      notes_(folder / decode::kLaunchNotesFile, process) {}

CheckedRun::Kernel& CheckedRun::kernelAt(decode::GpuAddress address) {
    if (kernels_.size() > kMostKeptKernels) kernels_.clear();
    Kernel& kernel = kernels_[address];
    std::vector<uint32_t> words(kernel.program.words.size());
    memory_.read(address, std::as_writable_bytes(std::span(words)));
    if (words.empty() || words != kernel.program.words) kernel = {decode::disassemble(chip_, memory_, address)};
    return kernel;
}

AllowedBuffers CheckedRun::allowedBuffers(Kernel& kernel, const Launch& launch, const NotedLaunch& noted,
                                          const decode::ResourceUses& uses) {
    std::vector<uint32_t> offsets;
    std::vector<decode::KernelArgument> pointers;
    for (const ArgumentBuffer& buffer : noted.buffers) {
        offsets.push_back(buffer.offset);
        pointers.push_back({.kind = decode::KernelArgument::Kind::GlobalPointer, .offset = buffer.offset, .size = 8});
    }
    const auto [origins, isNew] = kernel.origins.try_emplace(offsets);
    if (isNew) {
        decode::ArgumentLoads loads;
        for (const decode::ConstantRead& read : uses.reads)
            if (read.base == noted.block && read.offset) loads[read.instruction] = uint32_t(*read.offset);
        origins->second = decode::findPointerOrigins(kernel.program, pointers, loads);
    }
    AllowedBuffers allowed;
    for (const decode::PointerOrigin& origin : origins->second) {
        if (origin.fromMemory) continue;
        const uint64_t address = uint64_t(launch.shader.code) + kernel.program.instructions[origin.instruction].offset;
        for (const uint32_t pointer : origin.arguments) allowed[address].push_back(noted.buffers[pointer]);
    }
    return allowed;
}

void CheckedRun::write(decode::KernelReport report, const Findings& findings, Executor& executor,
                       const Launch& launch) {
    if (!findings.all().empty()) report.code = kernelAt(launch.shader.code).program.words;
    for (const auto& [key, finding] : findings.all()) {
        for (decode::KernelPlace& place : report.findings.emplace_back(finding).places) {
            Code& code = executor.codeAt(launch.shader.code);
            place.instruction = code.textAt(uint64_t(launch.shader.code) + place.offset);
            for (size_t axis = 0; axis < 3; ++axis) place.item[axis] += report.launch.globalOffset[axis];
        }
    }
    std::ofstream file(findingsPath_, std::ios::app);
    if (!(file << decode::lineOf(report) << std::flush))
        throw std::runtime_error("the checkers' findings cannot be written to " + findingsPath_.string());
}

void CheckedRun::run(Executor& executor, const Launch& launch) {
    decode::KernelReport report;
    AllowedBuffers allowed;
    if (notes_.arePending()) {
        Kernel& kernel = kernelAt(launch.shader.code);
        const decode::ResourceUses uses =
            decode::findResourceUses(kernel.program, {launch.shader.code, launch.shader.userSgprs}, memory_);
        if (const std::optional<NotedLaunch> noted = notes_.take(launch, kernel.program, uses, memory_)) {
            report.launch = noted->note;
            if (noted->block) allowed = allowedBuffers(kernel, launch, *noted, uses);
        }
    }

    std::deque<Checkers> checkers;
    std::vector<Observer*> observers(Executor::threadCount());
    for (Observer*& observer : observers) observer = &checkers.emplace_back(chip_.generation, allowed);
    std::exception_ptr failure;
    try {
        executor.run(launch, observers);
    } catch (const std::runtime_error&) {
        failure = std::current_exception();
    }
    Findings all;
    for (const Checkers& each : checkers) all.merge(each.findings);
    write(std::move(report), all, executor, launch);
    if (failure) std::rethrow_exception(failure);
}

}  // namespace gpuscope::vgpu
