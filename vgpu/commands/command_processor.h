// Executes the PM4 packets that only move memory: writes, fills, copies, fences and waits. The rest is a Pipeline's.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/chips/virtual_device.h"
#include "vgpu/commands/device_memory.h"

namespace gpuscope::vgpu {

using decode::Unexecutable;

struct CommandBuffer {
    uint64_t address;
    uint64_t wordCount;

    // The hardware's IB_SIZE has 20 bits.
    size_t wordsRun() const { return wordCount & 0xfffff; }
};

// The part of a chip that holds registers and runs shaders.
class Pipeline {
public:
    virtual ~Pipeline() = default;

    // Sees each PM4 packet in order, and returns whether it has executed it. What it throws loses the device.
    virtual bool execute(std::span<const uint32_t> packet) = 0;
};

// The GPU's reference counter, now.
uint64_t counterTicks(const decode::Chip& chip);

class CommandProcessor {
public:
    using Translate = std::function<FileRange(uint64_t address)>;

    // For packets that hold virtual addresses.
    CommandProcessor(const decode::Chip& chip, int fd, Translate translate, Unexecutable unexecutable,
                     Pipeline* pipeline = nullptr);
    // For packets that hold offsets into the buffers of a relocation list.
    CommandProcessor(const decode::Chip& chip, int fd, std::vector<FileRange> relocations, Unexecutable unexecutable);

    // Each returns why the device is lost, if it is. It never is when unexecutable work is skipped.
    std::optional<std::string> run(std::span<const CommandBuffer> buffers);
    std::optional<std::string> run(std::span<const uint32_t> words);

private:
    using Words = std::span<const uint32_t>;

    struct Opcode;
    static const Opcode& opcodeOf(decode::Generation generation, uint8_t number);

    // Executes the first packet of `rest_` and takes it off.
    void stepPm4();
    // Each of these is given the words after a packet's header.
    void indirectBuffer(Words body);
    void writeData(Words body);
    void memWrite(Words body);
    void waitRegMem(Words body);
    void cpDma(Words body);
    void dmaData(Words body);
    void eventWrite(Words body);
    void eventWriteEop(Words body);
    void releaseMem(Words body);

    void executeCpDma(uint32_t control, uint64_t source, uint64_t destination, uint32_t command);
    void executeFence(uint32_t dataSelect, uint64_t address, uint64_t value);
    void runWords(Words words);
    void runChain(CommandBuffer first);

    void cannotExecute(std::string_view what, std::string_view packet) const;
    std::optional<std::string> causeOfLoss(const std::function<void()>& action) const;

    Words take(size_t count);
    uint64_t pm4Address(uint32_t low, uint32_t high);

    FileRange locate(uint64_t address, uint64_t size) const;
    void read(uint64_t address, std::span<std::byte> out) const;
    void write(uint64_t address, std::span<const std::byte> bytes) const;
    void copy(uint64_t source, uint64_t destination, uint64_t size) const;
    void fill(uint64_t address, uint32_t value, uint64_t size) const;

    const decode::Chip& chip_;
    int fd_;
    Translate translate_;
    bool skips_;
    Pipeline* pipeline_ = nullptr;
    bool relocates_ = false;
    Words rest_;
    std::optional<CommandBuffer> next_;  // Where the current buffer chains to.
    bool inCall_ = false;
    uint32_t jumps_ = 0;
};

}  // namespace gpuscope::vgpu
