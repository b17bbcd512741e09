// What a Radeon driver did in one run: its submissions, the memory that each saw, and what it printed about shaders.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/gpu_memory.h"
#include "decode/packets/packet.h"
#include "storage/capture_file.h"

namespace gpuscope::inspect {

enum class SubmissionState : uint8_t {
    Accepted,
    Refused,     // The kernel returned `error`.
    Unfinished,  // It had not completed when the device was lost, or when the program ended while waiting.
};

struct Submission {
    uint64_t number = 0;                    // From 0 within the run, in the order of submission.
    std::optional<storage::CallId> call;    // Known in a serialised run.
    std::optional<storage::EventId> event;  // Nothing for work that a link or a build caused.
    decode::Ring ring{};
    uint32_t context = 0;  // Registers carry over only within one context and ring.
    bool usesRelocations = false;
    SubmissionState state{};
    int error = 0;
};

struct CommandBuffer {
    decode::GpuAddress address{};  // 0 on the radeon interface, whose kernel copies the words.
    std::vector<uint32_t> words;   // As the driver wrote them: not relocated.
    bool isPreamble = false;
};

// A stretch of GPU addresses with one buffer object behind it.
struct BufferMapping {
    uint64_t buffer = 0;  // Its id in the gpu_buffers table; 0 for a sparse range with no memory.
    decode::GpuAddress address{};
    uint64_t size = 0;
    uint64_t offsetInBuffer = 0;
    bool inVram = false;
    bool listed = false;  // The submission named it, or it is resident for all submissions.
    bool sparse = false;  // It is part of a sparse resource.
    // Of its known bytes: Executed on a virtual chip where the program never mapped it, and else Read.
    decode::Origin origin = decode::Origin::Read;
};

// Memory as it was when the driver made a submission. It must not outlive its RunData.
// On a virtual chip, what the CPU never mapped and the chip never wrote is unknown: a render target in a replay.
class SubmissionMemory : public decode::GpuMemory {
public:
    virtual std::optional<BufferMapping> mappingAt(decode::GpuAddress address) const = 0;
    // The buffer list, in order: what decode::relocate takes. With relocations, the addresses are gpuscope's own.
    virtual std::vector<decode::GpuAddress> listedAddresses() const = 0;
    // As the submission left it. A buffer is known from when the driver next listed it, and else not at all.
    virtual std::unique_ptr<SubmissionMemory> afterwards() const = 0;
    // Whether the GPU has left out work, as a virtual chip does in a replay.
    virtual bool missesWork() const = 0;
};

// What the driver wrote to standard error between the previous marked call and the end of this one.
struct DriverOutput {
    std::optional<storage::CallId> call;  // Nothing for what came after the last.
    std::optional<storage::EventId> event;
    std::string text;
};

class RunData {
public:
    // Throws when the run was not on a Radeon.
    RunData(storage::CaptureFile& file, storage::RunId run);
    ~RunData();

    // For a physical Radeon, with the addressing that its kernel reported.
    const decode::Chip& chip() const;
    bool isVirtual() const;

    std::span<const Submission> submissions() const;
    // Consecutive. Empty when the event gave the GPU no work.
    std::span<const Submission> submissionsOf(storage::EventId event) const;

    // Those that the submission itself names. The ones that they call or chain to are in memoryAt().
    std::vector<CommandBuffer> commandBuffers(const Submission& submission) const;
    std::unique_ptr<SubmissionMemory> memoryAt(const Submission& submission) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

// In order. Any run may have some, a Radeon's or not.
std::vector<DriverOutput> driverOutput(storage::CaptureFile& file, storage::RunId run);

// Fills in the `chip` of a run whose device turned out to be a Radeon.
void nameChipOfRun(storage::CaptureFile& file, storage::RunId run);

}  // namespace gpuscope::inspect
