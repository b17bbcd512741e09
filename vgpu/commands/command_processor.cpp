#include "vgpu/commands/command_processor.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "decode/isa/bits.h"
#include "decode/packets/comparison.h"
#include "decode/registers/pm4_opcodes.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;
using enum decode::Generation;

constexpr int kRelocationShift = 40;  // A relocated address is (index + 1, offset).
constexpr uint32_t kMaxJumps = 1 << 16;
constexpr size_t kPieceBytes = 1 << 20;
constexpr uint32_t kRelocationNop = 0xc0001000;  // A NOP with one word of body.

// The fields and their values are those of decode/registers/tables/packets.txt.
enum EopData : uint8_t { Discard, Value32, Value64, Timestamp, PerfCounter };
enum DmaEnd : uint8_t { Gds = 1, DataOrNowhere = 2 };

[[noreturn]] void lose(const char* before, uint64_t number, const char* after) {
    char text[200];
    std::snprintf(text, sizeof text, "%s0x%" PRIx64 "%s", before, number, after);
    throw std::runtime_error(text);
}

constexpr uint64_t wide(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

constexpr std::string_view wordsFor(decode::PacketWork work) {
    if (work == decode::PacketWork::Draw) return "a draw";
    return work == decode::PacketWork::Dispatch ? "a dispatch" : "work on the GPU's own state";
}

}  // namespace

uint64_t counterTicks(const decode::Chip& chip) {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return uint64_t(std::chrono::duration_cast<std::chrono::microseconds>(now).count()) *
           (chip.board.counterKhz / 1000);
}

CommandProcessor::CommandProcessor(const decode::Chip& chip, int fd, Translate translate, Unexecutable unexecutable,
                                   Pipeline* pipeline)
    : chip_(chip),
      fd_(fd),
      translate_(std::move(translate)),
      skips_(unexecutable == Unexecutable::IsSkipped),
      pipeline_(pipeline) {}

CommandProcessor::CommandProcessor(const decode::Chip& chip, int fd, std::vector<FileRange> relocations,
                                   Unexecutable unexecutable)
    : chip_(chip), fd_(fd), skips_(unexecutable == Unexecutable::IsSkipped), relocates_(true) {
    translate_ = [list = std::move(relocations)](uint64_t address) {
        const uint64_t index = (address >> kRelocationShift) - 1;
        const uint64_t offset = address % (uint64_t{1} << kRelocationShift);
        if (index >= list.size() || offset >= list[index].size) return FileRange{};
        return FileRange{list[index].offset + offset, list[index].size - offset};
    };
}

// Without an exception when skipping, since a replay meets thousands of draws.
void CommandProcessor::cannotExecute(std::string_view what, std::string_view packet) const {
    if (skips_) return;
    throw std::runtime_error(std::string(what) + " (" + std::string(packet) +
                             ") was submitted, which this virtual chip does not execute");
}

std::optional<std::string> CommandProcessor::causeOfLoss(const std::function<void()>& action) const {
    try {
        action();
    } catch (const std::runtime_error& lost) {
        if (!skips_) return lost.what();
    }
    return std::nullopt;
}

std::optional<std::string> CommandProcessor::run(std::span<const CommandBuffer> buffers) {
    for (const CommandBuffer& buffer : buffers) {
        if (auto cause = causeOfLoss([&] { runChain(buffer); })) return cause;
    }
    return std::nullopt;
}

std::optional<std::string> CommandProcessor::run(std::span<const uint32_t> words) {
    return causeOfLoss([&] { runWords(words); });
}

void CommandProcessor::runChain(CommandBuffer first) {
    std::vector<uint32_t> words;
    for (next_ = first; next_;) {
        if (++jumps_ > kMaxJumps) lose("the command buffers chain in a loop through ", next_->address, "");
        words.resize(next_->wordsRun());
        read(std::exchange(next_, std::nullopt)->address, std::as_writable_bytes(std::span(words)));
        runWords(words);
    }
}

void CommandProcessor::runWords(Words words) {
    for (rest_ = words; !rest_.empty();) stepPm4();
}

void CommandProcessor::indirectBuffer(Words body) {
    const CommandBuffer target{wide(body[0] & ~3U, body[1]), body[2]};
    if (relocates_) lose("INDIRECT_BUFFER at ", target.address, " needs virtual memory");
    if (const bool chains = bits(body[2], 20, 1); chains) {
        next_ = target;
        rest_ = {};
        return;
    }
    if (std::exchange(inCall_, true)) lose("the command buffer at ", target.address, " is called from a called one");
    const Words caller = rest_;
    runChain(target);
    rest_ = caller;
    inCall_ = false;
}

CommandProcessor::Words CommandProcessor::take(size_t count) {
    if (count > rest_.size()) lose("the packet ", rest_[0], " runs past the end of its command buffer");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
}

// On the graphics ring, a NOP after the packet holds the relocation's offset in words.
uint64_t CommandProcessor::pm4Address(uint32_t low, uint32_t high) {
    if (!relocates_) return wide(low, high & 0xffff);
    if (rest_.empty() || rest_[0] != kRelocationNop) lose("the address ", low, " has no relocation");
    return wide(low, high & 0xff) | (uint64_t{take(2)[1] / 4} + 1) << kRelocationShift;
}

struct CommandProcessor::Opcode : decode::Pm4Opcode {
    size_t leastWords = 0;
    void (CommandProcessor::*execute)(Words body) = nullptr;
};

const CommandProcessor::Opcode& CommandProcessor::opcodeOf(decode::Generation generation, uint8_t number) {
    static constexpr Opcode kExecuted[] = {
        {{"INDIRECT_BUFFER"}, 3, &CommandProcessor::indirectBuffer},
        {{"WRITE_DATA"}, 3, &CommandProcessor::writeData},
        {{"MEM_WRITE"}, 4, &CommandProcessor::memWrite},
        {{"WAIT_REG_MEM"}, 5, &CommandProcessor::waitRegMem},
        {{"CP_DMA"}, 5, &CommandProcessor::cpDma},
        {{"DMA_DATA"}, 6, &CommandProcessor::dmaData},
        {{"EVENT_WRITE"}, 1, &CommandProcessor::eventWrite},
        {{"EVENT_WRITE_EOP"}, 5, &CommandProcessor::eventWriteEop},
        {{"RELEASE_MEM"}, 6, &CommandProcessor::releaseMem},
    };
    struct Table {
        std::once_flag once;
        std::array<Opcode, 256> opcodes;
    };
    static std::array<Table, size_t(Gfx11) + 1> tables;
    Table& table = tables.at(size_t(generation));
    std::call_once(table.once, [&] {
        std::ranges::transform(decode::pm4Opcodes(generation), table.opcodes.begin(),
                               [](const decode::Pm4Opcode& known) {
                                   const Opcode* executed = std::ranges::find(kExecuted, known.name, &Opcode::name);
                                   return executed == std::end(kExecuted) ? Opcode{known} : *executed;
                               });
    });
    return table.opcodes[number];
}

void CommandProcessor::stepPm4() {
    const uint32_t header = rest_[0];
    const uint32_t type = bits(header, 30, 2);
    if (type == 1) lose("", header, " is not a packet header");
    constexpr uint32_t kHeaderOnlyNop = 0xffff10;
    const bool isOneWord = type == 2 || bits(header, 8, 24) == kHeaderOnlyNop;
    const Words packet = take(isOneWord ? 1 : bits(header, 16, 14) + 2);
    if ((pipeline_ && pipeline_->execute(packet)) || type != 3) return;

    const Opcode& opcode = opcodeOf(chip_.generation, uint8_t(bits(header, 8, 8)));
    if (packet.size() <= opcode.leastWords) throw std::runtime_error(std::string(opcode.name) + " is too short");
    if (opcode.execute) return (this->*opcode.execute)(packet.subspan(1));
    // The others only set state or flush caches.
    if (opcode.work != decode::PacketWork::None) cannotExecute(wordsFor(opcode.work), opcode.name);
}

void CommandProcessor::writeData(Words body) {
    constexpr uint32_t kThroughGrbm = 1, kThroughCache = 2, kMemory = 5;
    const uint32_t target = bits(body[0], 8, 4);
    if (target != kThroughGrbm && target != kThroughCache && target != kMemory) return;
    const Words data = body.subspan(3);
    const bool toOneAddress = bits(body[0], 16, 1) && !data.empty();
    write(pm4Address(body[1], body[2]), std::as_bytes(toOneAddress ? data.last(1) : data));
}

// Before Evergreen, Mesa ends each copy with this and a wait for it.
void CommandProcessor::memWrite(Words body) {
    const bool isCounter = bits(body[1], 16, 1), is32Bits = bits(body[1], 18, 1);
    executeFence(isCounter  ? Timestamp
                 : is32Bits ? Value32
                            : Value64,
                 pm4Address(body[0], body[1]), wide(body[2], body[3]));
}

// Nothing runs beside a submission, so a wait that is not over at once never will be.
void CommandProcessor::waitRegMem(Words body) {
    constexpr uint32_t kMemory = 1;
    if (bits(body[0], 4, 2) != kMemory || skips_) return;
    uint32_t value = 0;
    const uint64_t address = pm4Address(body[1] & ~3U, body[2]);
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    if (!decode::satisfies(body[0], value & body[4], body[3]))
        lose("WAIT_REG_MEM on ", address, " waits for a value that nothing writes");
}

void CommandProcessor::cpDma(Words body) {
    const uint64_t source = bits(body[1], 29, 2) == DataOrNowhere ? body[0] : pm4Address(body[0], body[1]);
    executeCpDma(body[1], source, pm4Address(body[2], body[3]), body[4]);
}

void CommandProcessor::dmaData(Words body) {
    executeCpDma(body[0], wide(body[1], body[2]), wide(body[3], body[4]), body[5]);
}

// With an address, it writes the pipeline's counters.
void CommandProcessor::eventWrite(Words body) {
    if (body.size() > 1) cannotExecute("a query", "EVENT_WRITE");
}

void CommandProcessor::eventWriteEop(Words body) {
    const uint32_t data = bits(body[2], 29, 3);
    if (data != Discard) executeFence(data, pm4Address(body[1], body[2]), wide(body[3], body[4]));
}

void CommandProcessor::releaseMem(Words body) {
    const uint32_t data = bits(body[1], 29, 3);
    if (data != Discard) executeFence(data, wide(body[2], body[3]), wide(body[4], body[5]));
}

void CommandProcessor::executeCpDma(uint32_t control, uint64_t source, uint64_t destination, uint32_t command) {
    const uint32_t from = bits(control, 29, 2), to = bits(control, 20, 2);
    const uint32_t size = bits(command, 0, chip_.generation >= Gfx9 ? 26 : 21);
    const bool hasRegisters = bits(command, 26, 2);
    if (to == DataOrNowhere || !size) return;
    if (from == Gds || to == Gds || hasRegisters) return cannotExecute("a copy", "with GDS or registers");
    if (from == DataOrNowhere) return fill(destination, uint32_t(source), size);
    if (source != destination) copy(source, destination, size);  // Onto itself, it is a prefetch.
}

void CommandProcessor::executeFence(uint32_t dataSelect, uint64_t address, uint64_t value) {
    if (dataSelect > PerfCounter) return cannotExecute("a fence", "with data from GDS");
    if (dataSelect >= Timestamp) value = counterTicks(chip_);
    write(address, std::as_bytes(std::span(&value, 1)).first(dataSelect == Value32 ? 4 : 8));
}

FileRange CommandProcessor::locate(uint64_t address, uint64_t size) const {
    const FileRange range = translate_(address);
    if (!range.size) lose("page fault: no buffer is at ", address, "");
    return {range.offset, std::min(range.size, size)};
}

void CommandProcessor::read(uint64_t address, std::span<std::byte> out) const {
    while (!out.empty()) {
        const FileRange range = locate(address, out.size());
        const ssize_t done = pread(fd_, out.data(), range.size, off_t(range.offset));
        if (done <= 0) lose("the memory at ", address, " cannot be read");
        address += done;
        out = out.subspan(done);
    }
}

void CommandProcessor::write(uint64_t address, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        const FileRange range = locate(address, bytes.size());
        const ssize_t done = pwrite(fd_, bytes.data(), range.size, off_t(range.offset));
        if (done <= 0) lose("there is no memory left for ", address, "");
        address += done;
        bytes = bytes.subspan(done);
    }
}

void CommandProcessor::copy(uint64_t source, uint64_t destination, uint64_t size) const {
    std::vector<std::byte> piece;
    for (uint64_t done = 0; done < size; done += piece.size()) {
        piece.resize(std::min<uint64_t>(size - done, kPieceBytes));
        read(source + done, piece);
        write(destination + done, piece);
    }
}

void CommandProcessor::fill(uint64_t address, uint32_t value, uint64_t size) const {
    const std::vector<uint32_t> piece(std::min<uint64_t>(size + 3, kPieceBytes) / 4, value);
    const auto bytes = std::as_bytes(std::span(piece));
    for (uint64_t done = 0; done < size; done += bytes.size()) {
        write(address + done, bytes.first(std::min<uint64_t>(size - done, bytes.size())));
    }
}

}  // namespace gpuscope::vgpu
