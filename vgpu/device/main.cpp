// gpuscope-device CHIP: executes the submissions that one open of a virtual chip's node sends, until it is closed.
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>
#include <utility>

#include "decode/text.h"
#include "vgpu/checks/checked_run.h"
#include "vgpu/commands/device_protocol.h"
#include "vgpu/debug/hold/hold.h"
#include "vgpu/device/dma_engine.h"
#include "vgpu/device/shader_pipeline.h"

namespace gpuscope::vgpu {
namespace {

// What shaders may upload in one replay, so that it stays quick. Textures after that are derived.
constexpr uint64_t kMostUploadedTexels = 1 << 21;

uint64_t instructionLimit() {
    const char* setting = std::getenv("GPUSCOPE_VGPU_INSTRUCTION_LIMIT");
    if (!setting) return kDefaultInstructionLimit;
    std::string_view rest = setting;
    const int64_t limit = decode::text::takeNumber(rest).value_or(0);
    if (limit <= 0 || !rest.empty())
        throw std::runtime_error(fmt::format("GPUSCOPE_VGPU_INSTRUCTION_LIMIT is '{}', not a number above 0", setting));
    return limit;
}

// A kernel must not run on after its program has been killed.
void leaveWithProgram() {
    pollfd socket{.fd = kDeviceSocket, .events = POLLRDHUP};
    TEMP_FAILURE_RETRY(poll(&socket, 1, -1));
    _exit(0);
}

std::unique_ptr<CheckedRun> checkedRunIfAsked(const decode::Chip& chip, const AddressSpace& memory) {
    const char* folder = std::getenv(decode::kKernelLogVariable);
    if (!folder) return nullptr;
    ucred program{};
    socklen_t size = sizeof program;
    getsockopt(kDeviceSocket, SOL_SOCKET, SO_PEERCRED, &program, &size);
    return std::make_unique<CheckedRun>(chip, memory, folder, program.pid);
}

void serve(const decode::Chip& chip) {
    AddressSpace memory(kDeviceMemory);
    Executor executor(chip, memory);
    const std::unique_ptr<CheckedRun> checked = checkedRunIfAsked(chip, memory);
    const auto translate = [&](uint64_t address) { return memory.translate(address); };
    uint64_t uploadsLeft = kMostUploadedTexels;
    for (Submission submission; receiveSubmission(kDeviceSocket, submission);) {
        const bool skips = submission.unexecutable == Unexecutable::IsSkipped;
        std::string cause;
        try {
            memory.update(submission.ranges);
            if (submission.engine == Submission::Engine::Dma) {
                runDma(chip, memory, submission);
            } else {
                ShaderPipeline pipeline(chip, memory, executor, checked.get(), instructionLimit(),
                                        skips ? &uploadsLeft : nullptr);
                CommandProcessor processor(chip, kDeviceMemory, translate, submission.unexecutable, &pipeline);
                cause = processor.run(submission.buffers).value_or("");
            }
        } catch (const std::exception& error) {
            if (!skips) cause = error.what();
        }
        if (deviceHold() && !cause.empty()) deviceHold()->forgive(std::exchange(cause, {}));
        sendMessage(kDeviceSocket, cause);
    }
}

}  // namespace
}  // namespace gpuscope::vgpu

int main(int count, char** arguments) {
    if (count != 2) {
        fmt::print(stderr, "gpuscope-device is started by a virtual chip; use gpuscope run\n");
        return 2;
    }
    const gpuscope::decode::Chip& chip = gpuscope::decode::virtualChipNamed(arguments[1]);
    // In a session of its own, it outlives a Ctrl-C that the program handles.
    if (daemon(1, 1) != 0) return 2;
    std::thread(gpuscope::vgpu::leaveWithProgram).detach();
    gpuscope::vgpu::serve(chip);
    _exit(0);
}
