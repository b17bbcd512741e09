#include "vgpu/checks/launch_notes.h"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace gpuscope::vgpu {
namespace {

using decode::LaunchNote;
using Kind = LaunchNote::Argument::Kind;

constexpr size_t kLargestBlock = 4096;

// Lays a note's arguments over a block of constants. How they are aligned depends on types that the API is not told,
// and rusticl leaves out those that a kernel does not use, so it tries each way until the values agree.
class Layout {
public:
    Layout(const LaunchNote& note, decode::GpuAddress block, const AddressSpace& memory)
        : note_(note), memory_(memory), bytes_(kLargestBlock) {
        bytes_.resize(memory.read(block, bytes_));
    }

    bool fits(size_t index, size_t cursor, size_t mayLeaveOut) {
        if (index == note_.arguments.size()) return true;
        if (!failed_.insert({index, cursor, mayLeaveOut}).second) return false;
        const LaunchNote::Argument& argument = note_.arguments[index];
        const auto aligned = [&](size_t alignment) { return (cursor + alignment - 1) / alignment * alignment; };
        const auto restFits = [&](size_t end) { return fits(index + 1, end, mayLeaveOut); };
        const size_t size = argument.value.size();
        if (argument.kind == Kind::Buffer) {
            const size_t at = aligned(8);
            uint64_t address = 0;
            if (at + 8 <= bytes_.size()) std::memcpy(&address, &bytes_[at], 8);
            if (memory_.translate(address).size >= argument.bufferBytes && restFits(at + 8)) {
                buffers.insert(buffers.begin(),
                               {uint32_t(index), uint32_t(at), address & kAddressMask, argument.bufferBytes});
                return true;
            }
        } else if (argument.kind == Kind::Value) {
            // A vector of three has the size of four, and may take the room of either.
            for (const size_t kept : {size, size % 4 ? size : size / 4 * 3}) {
                for (size_t alignment = size & -size; alignment; alignment /= 2) {
                    const size_t at = aligned(alignment);
                    if (at + kept > bytes_.size() || std::memcmp(&bytes_[at], argument.value.data(), kept) != 0)
                        continue;
                    if (restFits(at + kept)) return true;
                }
            }
        } else if (restFits(aligned(4) + 4) || restFits(aligned(8) + 8)) {
            return true;
        }
        return mayLeaveOut && fits(index + 1, cursor, mayLeaveOut - 1);
    }

    std::vector<ArgumentBuffer> buffers;

private:
    const LaunchNote& note_;
    const AddressSpace& memory_;
    std::vector<std::byte> bytes_;
    std::set<std::array<size_t, 3>> failed_;
};

// Where a buffer may be one of several, because others were left out, it may be as large as any of them.
void allowForLeftOut(const LaunchNote& note, std::vector<ArgumentBuffer>& buffers) {
    std::vector<uint64_t> sizes;
    for (const LaunchNote::Argument& argument : note.arguments)
        if (argument.kind == Kind::Buffer) sizes.push_back(argument.bufferBytes);
    const size_t leftOut = sizes.size() - buffers.size();
    for (size_t i = 0; i < buffers.size(); ++i)
        buffers[i].bytes = std::ranges::max(std::span(sizes).subspan(i, leftOut + 1));
}

bool locateArguments(NotedLaunch& noted, const std::set<decode::GpuAddress>& blocks, const AddressSpace& memory) {
    for (size_t leftOut = 0; leftOut <= noted.note.arguments.size(); ++leftOut) {
        for (const decode::GpuAddress block : blocks) {
            Layout layout(noted.note, block, memory);
            if (!layout.fits(0, 0, leftOut) || layout.buffers.empty()) continue;
            noted.block = block;
            noted.buffers = std::move(layout.buffers);
            allowForLeftOut(noted.note, noted.buffers);
            return true;
        }
    }
    return false;
}

std::array<uint64_t, 3> globalSizeOf(const Launch& launch) {
    std::array<uint64_t, 3> size{};
    for (size_t axis = 0; axis < 3; ++axis) {
        const uint64_t whole = launch.endGroup[axis] - launch.firstGroup[axis] - 1;
        size[axis] = whole * launch.shader.groupSize[axis] + launch.lastGroupSize[axis];
    }
    return size;
}

bool hasBuffers(const LaunchNote& note) {
    return std::ranges::count(note.arguments, Kind::Buffer, &LaunchNote::Argument::kind);
}

bool writesMemory(const decode::Program& program) {
    return std::ranges::any_of(program.instructions, [](const decode::Instruction& instruction) {
        const decode::Opcode& opcode = *instruction.opcode;
        return opcode.memory == decode::MemoryOperation::Store && opcode.space != decode::AddressSpace::Lds;
    });
}

}  // namespace

bool LaunchNotes::arePending() {
    std::ifstream file(path_);
    file.seekg(bytesRead_);
    for (std::string line; std::getline(file, line) && !file.eof(); bytesRead_ += std::ssize(line) + 1) {
        LaunchNote note = decode::parseLaunchNote(line);
        if (note.process != process_) continue;
        if (note.isRefused) {
            refused_.insert(note.number);
        } else {
            auto& queue = pending_[note.globalSize][note.queue];
            queue.push_back(std::move(note));
        }
    }
    return !pending_.empty();
}

std::vector<LaunchNote*> LaunchNotes::nextOfSize(const Size& size) {
    auto& queues = pending_[size];
    std::vector<LaunchNote*> next;
    for (auto& [queue, notes] : queues) {
        while (!notes.empty() && (refused_.erase(notes.front().number) || notes.front().number < firstOpen_[queue]))
            notes.pop_front();
        if (!notes.empty()) next.push_back(&notes.front());
    }
    std::erase_if(queues, [](const auto& entry) { return entry.second.empty(); });
    if (queues.empty()) pending_.erase(size);
    std::ranges::sort(next, {}, &LaunchNote::number);
    return next;
}

std::optional<NotedLaunch> LaunchNotes::take(const Launch& launch, const decode::Program& program,
                                             const decode::ResourceUses& uses, const AddressSpace& memory) {
    std::set<decode::GpuAddress> blocks;
    for (const decode::ConstantRead& read : uses.reads)
        if (!read.loadsDescriptor) blocks.insert(read.base);

    // A queue keeps its order, so only its first launch of this size can be meant. Among queues there is no order.
    std::optional<NotedLaunch> taken;
    for (LaunchNote* next : nextOfSize(globalSizeOf(launch))) {
        LaunchNote& note = *next;
        NotedLaunch noted{note};
        // The driver's copies and fills write memory without being given a pointer.
        if (hasBuffers(note) && !locateArguments(noted, blocks, memory) && writesMemory(program)) continue;
        if (!taken) {
            taken = std::move(noted);
            continue;
        }
        // Two that cannot be told apart both get the larger size of each buffer.
        for (size_t i = 0; i < std::min(taken->buffers.size(), noted.buffers.size()); ++i) {
            uint64_t& theirs = note.arguments[noted.buffers[i].argument].bufferBytes;
            theirs = taken->buffers[i].bytes = std::max(theirs, taken->buffers[i].bytes);
        }
    }
    if (taken) {
        firstOpen_[taken->note.queue] = taken->note.number + 1;
        nextOfSize(taken->note.globalSize);  // Drops it.
    }
    return taken;
}

}  // namespace gpuscope::vgpu
