#include "capture/guest/drm/watched_device.h"

#include <drm.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpuscope::capture::drm {
namespace {

// From Gfx9 on, addresses are sign-extended from 48 bits.
constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;
constexpr size_t kMostReachedBuffers = 1 << 16;

using Target = std::pair<uint64_t, uint32_t>;  // An address, and a size in words.

// Adds the buffers that PM4's INDIRECT_BUFFER packets call or chain to.
void findTargets(std::span<const uint32_t> words, std::vector<Target>& targets) {
    for (size_t at = 0; at < words.size();) {
        const uint32_t header = words[at];
        const uint32_t opcode = header >> 8 & 0xff;
        if (header >> 30 == 3 && (opcode == 0x32 || opcode == 0x33 || opcode == 0x3f) && at + 3 < words.size()) {
            targets.emplace_back(uint64_t{words[at + 2]} << 32 | (words[at + 1] & ~3U), words[at + 3] & 0xfffff);
        }
        const bool isOneWord = header >> 30 == 2 || (header & 0xffffff00) == 0xffff1000;
        at += isOneWord ? 1 : (header >> 16 & 0x3fff) + 2;
    }
}

void sendWords(const CommandBuffer& header, std::span<const uint32_t> words) {
    for (Bytes rest = std::as_bytes(words); !rest.empty(); rest = rest.subspan(std::min(rest.size(), kPieceBytes))) {
        send(Words{}, rest.first(std::min(rest.size(), kPieceBytes)));
    }
    send(CommandBuffer{header.address & kAddressMask, header.role});
}

}  // namespace

unsigned Call::number() const { return _IOC_NR(command_); }

int Call::forward() const {
    lock_.unlock();
    const int error = nextIoctl(fd_, command_, argument_);
    lock_.lock();
    return error;
}

int Call::forwardWait() const {
    send(Wait{+1});
    const int error = forward();
    send(Wait{-1});
    return error;
}

WatchedDevice::WatchedDevice(int fd, const Device& description, WatchedBuffer::Locate locate)
    : fd_(fd), description_(description), locate_(locate) {
    description_.device = newNumber();
}

int WatchedDevice::handle(const Call& call) {
    switch (call.number()) {
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
        // First, because another thread can be given the handle as soon as it is closed.
        removeBuffer(call.as<drm_gem_close>().handle);
        return call.forward();
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): {
        const int error = call.forward();
        const auto& prime = call.as<drm_prime_handle>();
        const off_t size = error || buffer(prime.handle) ? 0 : lseek(prime.fd, 0, SEEK_END);
        if (size > 0) addBuffer(prime.handle, size, false, false);
        return error;
    }
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT):
        // Mesa 25's radeonsi waits so. A wait for work that is yet to be submitted is no sign of a hang.
        return call.as<drm_syncobj_wait>().flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT ? call.forward()
                                                                                          : call.forwardWait();
    default: return handleDriverCall(call.number() - DRM_COMMAND_BASE, call);
    }
}

void WatchedDevice::addBuffer(uint32_t handle, uint64_t size, bool inVram, bool alwaysResident) {
    // Loaders open and query devices that they never use.
    if (!std::exchange(announced_, true)) send(description_);
    removeBuffer(handle);
    const WatchedBuffer& added = buffers_.try_emplace(handle, fd_, handle, size, locate_).first->second;
    if (alwaysResident) alwaysResident_.insert(handle);
    send(Buffer{number(), added.number(), added.size(), inVram, alwaysResident});
}

void WatchedDevice::removeBuffer(uint32_t handle) {
    while (isMapped(handle)) unmapAt(*addressesOf_[handle].begin());
    alwaysResident_.erase(handle);
    buffers_.erase(handle);
}

WatchedBuffer* WatchedDevice::buffer(uint32_t handle) {
    const auto found = buffers_.find(handle);
    return found == buffers_.end() ? nullptr : &found->second;
}

void WatchedDevice::noteMappedByProgram(uint32_t handle) {
    if (WatchedBuffer* mapped = buffer(handle)) mapped->noteMappedByProgram();
}

void WatchedDevice::insert(uint64_t address, Mapping mapping) {
    mapping.number = newNumber();
    mappings_[address] = mapping;
    addressesOf_[mapping.handle].insert(address);
    const WatchedBuffer* behind = buffer(mapping.handle);
    send(Mapped{number(), mapping.number, address, mapping.size, behind ? behind->number() : 0, mapping.offset,
                mapping.sparse});
}

WatchedDevice::Mappings::iterator WatchedDevice::erase(Mappings::iterator mapping) {
    send(Unmapped{mapping->second.number});
    auto& addresses = addressesOf_[mapping->second.handle];
    addresses.erase(mapping->first);
    if (addresses.empty()) addressesOf_.erase(mapping->second.handle);
    return mappings_.erase(mapping);
}

void WatchedDevice::map(uint64_t address, const Mapping& mapping) {
    unmapRange(address, mapping.size);
    insert(address & kAddressMask, mapping);
}

void WatchedDevice::unmapRange(uint64_t address, uint64_t size) {
    const uint64_t begin = address & kAddressMask;
    const uint64_t end = begin + size;
    auto next = mappings_.lower_bound(begin);
    if (next != mappings_.begin() && std::prev(next)->first + std::prev(next)->second.size > begin) --next;
    while (next != mappings_.end() && next->first < end) {
        const auto [start, cut] = *next;
        next = erase(next);
        if (start < begin) insert(start, {begin - start, cut.handle, cut.offset, cut.sparse});
        if (start + cut.size > end)
            insert(end, {start + cut.size - end, cut.handle, cut.offset + (end - start), cut.sparse});
    }
}

void WatchedDevice::unmapAt(uint64_t address) {
    if (const auto found = mappings_.find(address & kAddressMask); found != mappings_.end()) erase(found);
}

std::vector<uint32_t> WatchedDevice::readWords(uint64_t address, uint64_t count) {
    std::vector<uint32_t> words;
    for (address &= kAddressMask; words.size() < count;) {
        const auto after = mappings_.upper_bound(address);
        if (after == mappings_.begin()) break;
        const auto& [start, mapping] = *std::prev(after);
        WatchedBuffer* behind = address - start < mapping.size ? buffer(mapping.handle) : nullptr;
        if (!behind || behind->contents().size() < mapping.offset + mapping.size) break;
        const Bytes bytes = behind->contents().subspan(mapping.offset, mapping.size).subspan(address - start);
        const size_t taken = std::min(bytes.size() / 4, count - words.size());
        if (!taken) break;
        words.resize(words.size() + taken);
        std::memcpy(&words[words.size() - taken], bytes.data(), taken * 4);
        address += taken * 4;
    }
    return words;
}

void WatchedDevice::sendCommandBuffer(const CommandBuffer& header, std::span<const uint32_t> words, Ring ring) {
    sendWords(header, words);
    if (ring == Ring::Dma) return;
    std::vector<Target> targets;
    std::set<Target> seen;
    findTargets(words, targets);
    for (size_t next = 0; next < targets.size() && seen.size() < kMostReachedBuffers; ++next) {
        const Target target = targets[next];
        if (!seen.insert(target).second) continue;
        const std::vector<uint32_t> reached = readWords(target.first, target.second);
        sendWords({target.first, Role::Reached}, reached);
        findTargets(reached, targets);
    }
}

uint64_t WatchedDevice::sendSubmit(const Queue& queue, std::span<const uint32_t> handles, bool usesRelocations) {
    if (!std::exchange(announced_, true)) send(description_);
    std::vector<uint64_t> numbers;
    for (const uint32_t handle : handles.first(std::min(handles.size(), kLargestMessage / 16))) {
        numbers.push_back(buffer(handle) ? buffer(handle)->number() : 0);
    }
    if (copiesMemory()) {
        // A relocation list can name one buffer many times.
        std::set<uint32_t> reachable = alwaysResident_;
        reachable.insert(handles.begin(), handles.end());
        for (const uint32_t handle : reachable) {
            if (WatchedBuffer* listed = buffer(handle)) listed->sendChanges();
        }
    }
    const Submit submit{newNumber(), queue, usesRelocations};
    send(submit, std::as_bytes(std::span(numbers)));
    return submit.submission;
}

}  // namespace gpuscope::capture::drm
