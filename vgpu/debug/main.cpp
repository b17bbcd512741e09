// gpuscope-debug CHIP: the debugger's engine. It answers requests (decode/debug/messages.h) about the launch in a hold.
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "vgpu/commands/device_protocol.h"
#include "vgpu/debug/hold/hold.h"
#include "vgpu/debug/navigator.h"
#include "vgpu/waves/launch_registers.h"

namespace gpuscope::vgpu {
namespace {

using Clock = std::chrono::steady_clock;

class Engine {
public:
    explicit Engine(const decode::Chip& chip) : chip_(chip) {}

    debug::Reply answer(const debug::Request& request) {
        lastReported_ = Clock::now();
        if (request.task == debug::Task::Arm) return hold_.arm(uint32_t(request.count)), debug::Reply{};
        if (request.task == debug::Task::Load) return {.launch = load()};
        if (!navigator_) throw std::runtime_error("no launch is loaded");
        return navigator_->answer(request);
    }

private:
    debug::HeldLaunch load() {
        const Hold::Header& header = hold_.header();
        debug::HeldLaunch held{header.seen, header.skippedDraws, header.failures, header.firstFailure.data()};
        if (header.registerCount == 0) return held;
        decode::RegisterState registers(chip_.generation);
        for (const auto& [offset, value] : std::span(header.registers).first(header.registerCount)) {
            registers.set(offset, value);
            held.registers.push_back({offset, value});
        }
        const auto ranges = std::span(header.ranges).first(header.rangeCount);
        for (const auto& [address, file] : ranges) held.mappings.push_back({address, file.size, file.offset});
        memory_.update(ranges);

        const Launch launch = launchOf(registers, header.ends).value();
        for (size_t axis = 0; axis < 3; ++axis) {
            held.firstItem[axis] = launch.firstGroup[axis] * launch.shader.groupSize[axis];
            held.endItem[axis] =
                (launch.endGroup[axis] - 1) * launch.shader.groupSize[axis] + launch.lastGroupSize[axis];
        }
        navigator_.emplace(chip_, memory_, launch,
                           [this](uint64_t done, uint64_t all) { return keepsGoing(done, all); });
        return held;
    }

    bool keepsGoing(uint64_t done, uint64_t all) {
        if (Clock::now() - lastReported_ < std::chrono::milliseconds(100)) return true;
        std::vector<uint8_t> answer;
        if (!sendMessage(kDeviceSocket, bytesOf(debug::Reply{true, done, all})) ||
            !receiveMessage(kDeviceSocket, answer))
            _exit(0);
        lastReported_ = Clock::now();
        return answer.at(0) != 0;
    }

    const decode::Chip& chip_;
    Hold hold_{kDeviceMemory};
    AddressSpace memory_{kDeviceMemory};
    std::optional<Navigator> navigator_;
    Clock::time_point lastReported_;
};

void serve(const decode::Chip& chip) {
    Engine engine(chip);
    for (std::vector<uint8_t> bytes; receiveMessage(kDeviceSocket, bytes);) {
        debug::Reply reply;
        try {
            reply = engine.answer(debug::requestOf(bytes));
        } catch (const std::exception& error) {
            reply.error = error.what();
        }
        sendMessage(kDeviceSocket, bytesOf(reply));
    }
    _exit(0);
}

}  // namespace
}  // namespace gpuscope::vgpu

int main(int count, char** arguments) try {
    if (count != 2) throw std::runtime_error("this is the debugger's engine; use gpuscope debug FILE EVENT");
    std::signal(SIGINT, SIG_IGN);  // Ctrl-C is the debugger's, which then asks for a stop.
    gpuscope::vgpu::serve(gpuscope::decode::virtualChipNamed(arguments[1]));
} catch (const std::exception& error) {
    fmt::print(stderr, "gpuscope-debug: {}\n", error.what());
    return 2;
}
