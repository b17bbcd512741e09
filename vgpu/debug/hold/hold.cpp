#include "vgpu/debug/hold/hold.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "decode/packets/hardware_draw.h"
#include "vgpu/commands/device_protocol.h"

namespace gpuscope::vgpu {
namespace {

// Memory keeps its place in the chip's own sparse file, moved past the header.
constexpr uint64_t kHeaderBytes = uint64_t{4} << 20;
constexpr uint64_t kFileBytes = uint64_t{1} << 47;
static_assert(sizeof(Hold::Header) <= kHeaderBytes);

std::runtime_error failure(std::string_view what) {
    return std::runtime_error(fmt::format("the launch's memory cannot be {}: {}", what, std::strerror(errno)));
}

Hold::Header* mapHeader(int fd) {
    if (ftruncate(fd, kFileBytes) != 0) throw failure("kept");
    void* bytes = mmap(nullptr, kHeaderBytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED) throw failure("mapped");
    return static_cast<Hold::Header*>(bytes);
}

}  // namespace

Hold::Hold(int fd) : fd_(fd), header_(mapHeader(fd)) {}

Hold::~Hold() { munmap(header_, kHeaderBytes); }

void Hold::arm(uint32_t wanted) {
    header_->wanted = wanted;
    header_->isArmed = true;
}

// The driver's uploads and clears are rectangles. They run until one draw has been skipped, since the debugger then
// turns to the host anyway; and not in the launch's own event, where one that failed would take the launch with it.
bool Hold::skips(const decode::Packet& packet, const decode::RegisterState& registers) {
    constexpr uint32_t kRectangleList = 0x11;
    if (decode::launchKind(packet) != decode::LaunchKind::Draw) return false;
    const bool isDrivers = registers.field("VGT_PRIMITIVE_TYPE", "PRIM_TYPE") == kRectangleList;
    if (isDrivers && !header_->skippedDraws && !header_->isArmed) return false;
    ++header_->skippedDraws;
    return true;
}

bool Hold::keeps(const decode::RegisterState& registers, const Triple& ends, const AddressSpace& memory) {
    if (!header_->isArmed) return false;
    const uint32_t number = header_->seen++;
    if (number != header_->wanted) return number > header_->wanted;

    const std::vector<decode::SetRegister> known = registers.all();
    if (known.size() > header_->registers.size() || memory.windows().size() > header_->ranges.size())
        throw std::runtime_error(fmt::format("the launch has more than {} buffers", header_->ranges.size()));
    header_->ends = ends;
    for (const auto& [address, window] : memory.windows()) {
        copy(window);
        header_->ranges[header_->rangeCount++] = {address, {window.file.offset + kHeaderBytes, window.file.size}};
    }
    // Last, since they tell that all is there.
    for (const decode::SetRegister& set : known) header_->registers[header_->registerCount++] = {set.offset, set.value};
    return true;
}

// What was never written stays a hole.
void Hold::copy(const AddressSpace::Window& window) const {
    const auto first = off_t(window.file.offset), end = off_t(window.file.offset + window.file.size);
    for (off_t at = first; (at = lseek(kDeviceMemory, at, SEEK_DATA)) >= 0 && at < end;) {
        const off_t size = std::min(lseek(kDeviceMemory, at, SEEK_HOLE), end) - at;
        const ssize_t done = pwrite(fd_, window.bytes + (at - first), size, at + off_t(kHeaderBytes));
        if (done <= 0) throw failure("copied");
        at += done;
    }
}

void Hold::forgive(const std::string& cause) {
    if (header_->failures++ == 0) cause.copy(header_->firstFailure.data(), header_->firstFailure.size() - 1);
}

Hold* deviceHold() {
    static const bool isGiven = std::getenv(kHoldVariable);
    if (!isGiven) return nullptr;
    static Hold hold(kDeviceHold);
    return &hold;
}

}  // namespace gpuscope::vgpu
