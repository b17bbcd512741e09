#include "vgpu/commands/command_processor.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace gpuscope::vgpu {
namespace {

using enum decode::Generation;

constexpr int kRelocationShift = 40;  // A relocated address is (index + 1, offset).
constexpr uint32_t kMaxJumps = 1 << 16;
constexpr size_t kPieceBytes = 1 << 20;

[[noreturn]] void lose(const char* before, uint64_t number, const char* after) {
    char text[200];
    std::snprintf(text, sizeof text, "%s0x%" PRIx64 "%s", before, number, after);
    throw std::runtime_error(text);
}

constexpr uint64_t wide(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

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
void CommandProcessor::cannotExecute(const char* what, uint32_t opcode) const {
    if (!skips_) lose(what, opcode, ") was submitted, which this virtual chip does not execute");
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
        words.resize(next_->wordCount & 0xfffff);
        read(std::exchange(next_, std::nullopt)->address, std::as_writable_bytes(std::span(words)));
        runWords(words);
    }
}

void CommandProcessor::runWords(Words words) {
    for (rest_ = words; !rest_.empty();) stepPm4();
}

void CommandProcessor::jump(Words body) {
    const CommandBuffer target{wide(body[0] & ~3U, body[1]), body[2]};
    if (relocates_) lose("INDIRECT_BUFFER at ", target.address, " needs virtual memory");
    if (body[2] >> 20 & 1) {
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
    if (rest_.empty() || rest_[0] != 0xc0001000) lose("the address ", low, " has no relocation");
    return wide(low, high & 0xff) | (uint64_t{take(2)[1] / 4} + 1) << kRelocationShift;
}

void CommandProcessor::stepPm4() {
    const uint32_t header = rest_[0];
    const uint32_t type = header >> 30;
    if (type == 1) lose("", header, " is not a packet header");
    const bool isOneWord = type == 2 || (header & 0xffffff00) == 0xffff1000;
    const Words packet = take(isOneWord ? 1 : (header >> 16 & 0x3fff) + 2);
    if (pipeline_ && pipeline_->execute(packet)) return;
    if (type == 3) executePm4(header >> 8 & 0xff, packet.subspan(1));
}

void CommandProcessor::executePm4(uint32_t opcode, Words body) {
    const auto needs = [&](size_t count) {
        if (body.size() < count) lose("packet ", opcode, " is too short");
    };
    switch (opcode) {
    case 0x32:
    case 0x3f:  // INDIRECT_BUFFER
        needs(3);
        return jump(body);
    case 0x37: {  // WRITE_DATA
        needs(3);
        const uint32_t target = body[0] >> 8 & 0xf;
        if (target == 1 || target == 2 || target == 5)
            write(pm4Address(body[1], body[2]), std::as_bytes(body.subspan(3)));
        return;
    }
    case 0x3c:  // WAIT_REG_MEM
        needs(5);
        return executeWait(body);
    case 0x41: {  // CP_DMA
        needs(5);
        const bool fromMemory = (body[1] >> 29 & 3) != 2;
        const uint64_t source = fromMemory ? pm4Address(body[0], body[1]) : body[0];
        return executeCpDma(body[1], source, pm4Address(body[2], body[3]), body[4]);
    }
    case 0x50:  // DMA_DATA
        needs(6);
        return executeCpDma(body[0], wide(body[1], body[2]), wide(body[3], body[4]), body[5]);
    case 0x47:  // EVENT_WRITE_EOP
        needs(5);
        return executeFence(body[2] >> 29, body[2] >> 29 ? pm4Address(body[1], body[2]) : 0, wide(body[3], body[4]));
    case 0x49:  // RELEASE_MEM
        needs(6);
        return executeFence(body[1] >> 29, wide(body[2], body[3]), wide(body[4], body[5]));
    case 0x46:  // EVENT_WRITE, which with an address writes the pipeline's counters.
        return body.size() > 1 ? cannotExecute("a query (packet ", opcode) : void();
    case 0x15:
    case 0x16:
    case 0xaa:
    case 0xad: return cannotExecute("a dispatch (packet ", opcode);
    case 0x24:
    case 0x25:
    case 0x27:
    case 0x29:
    case 0x2b:
    case 0x2c:
    case 0x2d:
    case 0x2e:
    case 0x30:
    case 0x35:
    case 0x38:
    case 0x4c:
    case 0x4d: return cannotExecute("a draw (packet ", opcode);
    // Atomics, conditions, stream-out and copies between registers and memory.
    case 0x1d:
    case 0x1e:
    case 0x1f:
    case 0x20:
    case 0x22:
    case 0x34:
    case 0x39:
    case 0x3b:
    case 0x3d:
    case 0x40:
    case 0x45:
    case 0x48:
    case 0x83: return cannotExecute("work on the GPU's own state (packet ", opcode);
    default: return;  // It only sets state or flushes caches.
    }
}

void CommandProcessor::executeCpDma(uint32_t control, uint64_t source, uint64_t destination, uint32_t command) {
    constexpr uint32_t kGds = 1;
    constexpr uint32_t kDataOrNowhere = 2;
    const uint32_t from = control >> 29 & 3;
    const uint32_t to = control >> 20 & 3;
    const uint32_t size = command & (chip_.generation >= Gfx9 ? 0x3ffffff : 0x1fffff);
    if (to == kDataOrNowhere || !size) return;
    if (from == kGds || to == kGds || command >> 26 & 3)
        return cannotExecute("a copy with GDS or registers (", command);
    if (from == kDataOrNowhere) return fill(destination, uint32_t(source), size);
    if (source != destination) copy(source, destination, size);  // Onto itself, it is a prefetch.
}

void CommandProcessor::executeFence(uint32_t dataSelect, uint64_t address, uint64_t value) {
    if (dataSelect == 0) return;
    if (dataSelect > 4) return cannotExecute("a fence that copies from GDS (", dataSelect);
    if (dataSelect >= 3) value = counterTicks(chip_);
    write(address, std::as_bytes(std::span(&value, 1)).first(dataSelect == 1 ? 4 : 8));
}

// Nothing runs beside a submission, so a wait that is not over at once never will be.
void CommandProcessor::executeWait(Words body) {
    if ((body[0] >> 4 & 3) != 1 || skips_) return;
    uint32_t value = 0;
    const uint64_t address = pm4Address(body[1] & ~3U, body[2]);
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    value &= body[4];
    const uint32_t wanted = body[3];
    const bool outcomes[] = {
        true, value < wanted, value <= wanted, value == wanted, value != wanted, value >= wanted, value > wanted, true};
    if (!outcomes[body[0] & 7]) lose("WAIT_REG_MEM on ", address, " waits for a value that nothing writes");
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
