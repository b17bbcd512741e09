#include "capture/guest/host_memory.h"

#include <algorithm>
#include <cstring>

#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

void recordPacked(Fn what, const void* address, const api::Region& region, const void* packed) {
    if (!channelOpen()) return;
    const uint64_t slots[] = {api::toSlot(address), region.rowBytes,     region.rows,
                              region.slices,        region.rowPitch,     region.slicePitch,
                              region.packedBytes(), api::toSlot(packed), 0};
    Call call(api::function(what), slots);
    call.attachReadable(call.function->arity - 1, packed, region.packedBytes());
    call.send(MessageKind::Call);
}

}  // namespace

void recordMemory(Fn what, const void* address, const api::Region& region) {
    if (region.packedBytes() == 0 || readableBytes(address, region.spanBytes()) < region.spanBytes()) return;
    if (region.spanBytes() == region.packedBytes()) return recordPacked(what, address, region, address);
    std::vector<std::byte> packed(region.packedBytes());
    region.forEachRow([&](size_t from, size_t to) {
        std::memcpy(packed.data() + to, static_cast<const std::byte*>(address) + from, region.rowBytes);
    });
    recordPacked(what, address, region, packed.data());
}

Shadow::Shadow(const void* address, size_t size, bool recordFirst)
    : address_(static_cast<const std::byte*>(address)), size_(size), copy_(new std::byte[size]) {
    if (recordFirst)
        record(Fn::gpuscopeWritten, 0, size);
    else
        std::memcpy(copy_.get(), address_, size);
}

// The copy is what is sent, so a write by another thread meanwhile is found next time and never lost.
void Shadow::record(Fn what, size_t begin, size_t end) {
    std::memcpy(copy_.get() + begin, address_ + begin, end - begin);
    recordPacked(what, address_ + begin, {end - begin}, copy_.get() + begin);
}

void Shadow::recordChanges(Fn what) {
    constexpr size_t kBlock = 4096;
    const auto differs = [&](size_t at) {
        return std::memcmp(address_ + at, copy_.get() + at, std::min(kBlock, size_ - at)) != 0;
    };
    for (size_t at = 0; at < size_; at += kBlock) {
        if (!differs(at)) continue;
        size_t begin = at;
        do at += kBlock;
        while (at < size_ && differs(at));
        size_t end = std::min(at, size_);
        while (begin < end && address_[begin] == copy_[begin]) ++begin;
        while (begin < end && address_[end - 1] == copy_[end - 1]) --end;
        // Whole aligned words, so that replay can recognise the pointers in shared virtual memory.
        if (begin < end) record(what, begin & ~size_t{7}, std::min((end + 7) & ~size_t{7}, size_));
    }
}

}  // namespace gpuscope::capture
