#include "capture/guest/cl/shared_memory.h"

#include <map>
#include <mutex>

#include "capture/guest/cl/watches.h"
#include "capture/guest/host_memory.h"
#include "capture/guest/readable.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

struct Mapping {
    HostRange range;
    bool writable;
};

struct FineGrained {
    explicit FineGrained(const HostRange& range) : shadow(range.address, range.region.rowBytes, true) {}

    void recordChanges(Fn what) {
        const std::lock_guard lock(mutex);
        shadow.recordChanges(what);
    }

    std::mutex mutex;
    Shadow shadow;
};

struct Allocation {
    HostRange range;
    std::shared_ptr<FineGrained> fineGrained;
};

struct SharedMemory {
    std::mutex mutex;
    std::multimap<const void*, Mapping> mappings;
    std::map<const void*, Allocation> allocations;
    // By kernel and argument. The pointers of clSetKernelExecInfo come after the arguments.
    std::map<std::pair<uint64_t, uint64_t>, const void*> kernelPointers;

    const Allocation* find(const void* address) const {
        const auto after = allocations.upper_bound(address);
        if (after == allocations.begin()) return nullptr;
        const Allocation& allocation = std::prev(after)->second;
        return allocation.range.overlaps({static_cast<const std::byte*>(address), {1}}) ? &allocation : nullptr;
    }
};

constinit std::atomic<size_t> fineGrainedCount = 0;

}  // namespace

void afterClMap(const Call& call, cl_event event) {
    const bool svm = call.canonical() == Fn::clEnqueueSVMMap;
    const HostRange range = hostRangeOf(call, svm ? call.named<const void*>("svm_ptr") : call.result<const void*>());
    const auto flags = call.named<cl_map_flags>(svm ? "flags" : "map_flags");
    if (!svm) recordOwn(Fn::gpuscopeMapped, range.address, range.region.spanBytes());
    // Even a map for writing alone is watched: replay must not write to it before it is there.
    const auto observe = [=] {
        if (flags & CL_MAP_READ) recordMemory(Fn::gpuscopeObserved, range.address, range.region);
    };
    SharedMemory& shared = immortal<SharedMemory>();
    std::unique_lock lock(shared.mutex);
    const Allocation* allocation = svm ? shared.find(range.address) : nullptr;
    if (allocation && allocation->fineGrained) return;
    shared.mappings.insert({range.address, {range, flags != CL_MAP_READ}});
    lock.unlock();
    event ? watch(event, range, observe) : observe();
}

void beforeClUnmap(Call& call) {
    const bool svm = call.canonical() == Fn::clEnqueueSVMUnmap;
    SharedMemory& shared = immortal<SharedMemory>();
    std::unique_lock lock(shared.mutex);
    const auto entry = shared.mappings.extract(call.named<const void*>(svm ? "svm_ptr" : "mapped_ptr"));
    lock.unlock();
    if (!entry) return;
    const auto& [range, writable] = entry.mapped();
    // A map that the program never waited for was never its to write.
    if (writable && !isWatched(range))
        recordMemory(Fn::gpuscopeWritten, range.address, range.region);
    else
        call.flag(api::kNoEvent);
    stopWatching(range);
}

void afterSvmAlloc(const Call& call) {
    Allocation allocation{{call.result<const std::byte*>(), {call.named("size")}}};
    recordOwn(Fn::gpuscopeMapped, allocation.range.address, allocation.range.region.rowBytes);
    if (call.named("flags") & CL_MEM_SVM_FINE_GRAIN_BUFFER) {
        allocation.fineGrained = std::make_shared<FineGrained>(allocation.range);
        ++fineGrainedCount;
    }
    SharedMemory& shared = immortal<SharedMemory>();
    const std::lock_guard lock(shared.mutex);
    shared.allocations[allocation.range.address] = allocation;
}

void svmFreed(const void* address) {
    SharedMemory& shared = immortal<SharedMemory>();
    std::unique_lock lock(shared.mutex);
    const auto entry = shared.allocations.extract(address);
    lock.unlock();
    if (!entry) return;
    fineGrainedCount -= entry.mapped().fineGrained != nullptr;
    stopWatching(entry.mapped().range);
}

bool isSharedMemory(const void* address) {
    SharedMemory& shared = immortal<SharedMemory>();
    const std::lock_guard lock(shared.mutex);
    return shared.find(address);
}

bool usesFineGrainedSvm() { return fineGrainedCount.load(std::memory_order_relaxed) > 0; }

void recordSvmWrites() {
    SharedMemory& shared = immortal<SharedMemory>();
    const std::lock_guard lock(shared.mutex);
    for (const auto& [address, allocation] : shared.allocations)
        if (allocation.fineGrained && !isWatched(allocation.range))
            allocation.fineGrained->recordChanges(Fn::gpuscopeWritten);
}

void noteSvmArguments(const Call& call) {
    SharedMemory& shared = immortal<SharedMemory>();
    const std::lock_guard lock(shared.mutex);
    if (call.canonical() == Fn::clSetKernelArgSVMPointer) {
        shared.kernelPointers[{call.at(0), call.at(1)}] = call.at<const void*>(2);
    } else if (call.at(1) == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        const auto* pointers = call.at<const void* const*>(3);
        for (uint64_t i = 0, count = readableBytes(pointers, call.at(2)) / sizeof *pointers; i < count; ++i)
            shared.kernelPointers[{call.at(0), UINT32_MAX + i}] = pointers[i];
    }
}

void watchSvmUsedBy(const Call& call, cl_event event) {
    SharedMemory& shared = immortal<SharedMemory>();
    std::unique_lock lock(shared.mutex);
    std::vector<const void*> pointers = {
        call.named<const void*>("dst_ptr"), call.named<const void*>("svm_ptr"),
        call.function->event == api::EventKind::ReadBack ? call.named<const void*>("ptr") : nullptr};
    const uint64_t kernel = call.named("kernel");
    for (auto entry = shared.kernelPointers.lower_bound({kernel, 0});
         entry != shared.kernelPointers.end() && entry->first.first == kernel; ++entry)
        pointers.push_back(entry->second);
    std::map<const void*, Allocation> used;
    for (const void* pointer : pointers)
        if (const Allocation* allocation = shared.find(pointer); allocation && allocation->fineGrained)
            used[allocation->range.address] = *allocation;
    lock.unlock();
    for (const auto& [address, allocation] : used)
        watch(event, allocation.range,
              [memory = allocation.fineGrained] { memory->recordChanges(Fn::gpuscopeObserved); });
}

}  // namespace gpuscope::capture
