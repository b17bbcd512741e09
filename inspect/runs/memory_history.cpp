#include "inspect/runs/memory_history.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "capture/guest/drm/messages.h"

namespace gpuscope::inspect {
namespace {

using capture::drm::kPageBytes;
using decode::GpuAddress;
using decode::kAddressMask;

constexpr size_t kBlobCacheBytes = 32 << 20;

}  // namespace

class MemoryHistory::View : public SubmissionMemory {
public:
    View(MemoryHistory& history, int64_t submission, int64_t gpu, std::vector<int64_t> listed)
        : history_(history), submission_(submission), gpu_(gpu), listed_(std::move(listed)) {
        for (const int64_t buffer : listed_) {
            for (const Mapping* mapping : history_.buffers_[buffer].mappings) {
                if (isLive(*mapping)) found_[mapping->address] = {mapping, true};
            }
        }
        auto rows = history_.file_.database().query(
            "SELECT address, blob FROM command_buffers WHERE submission = ? AND address != 0", submission);
        while (rows.step()) commandBuffers_.emplace(rows.get<uint64_t>(0), rows.get<storage::BlobId>(1));
    }

    std::optional<BufferMapping> mappingAt(GpuAddress address) const override {
        const Found* found = find(uint64_t(address) & kAddressMask);
        if (!found) return std::nullopt;
        const Mapping& mapping = *found->mapping;
        const Buffer& buffer = history_.buffers_[mapping.buffer];
        // In the caller's own spelling of the upper bits.
        const GpuAddress start{(uint64_t(address) & ~kAddressMask) | mapping.address};
        return BufferMapping{
            uint64_t(mapping.buffer), start,         mapping.size,
            mapping.offset,           buffer.inVram, found->listed || buffer.alwaysResident || !mapping.buffer,
            mapping.sparse,           buffer.origin};
    }

    std::unique_ptr<SubmissionMemory> afterwards() const override {
        auto later = std::make_unique<View>(*this);
        later->nextUses_.emplace();
        return later;
    }

    bool missesWork() const override { return history_.missesWork_; }

    std::vector<GpuAddress> listedAddresses() const override {
        std::vector<GpuAddress> addresses;
        for (const int64_t buffer : listed_) {
            const auto& mappings = history_.buffers_[buffer].mappings;
            const auto live = std::ranges::find_if(mappings, [&](const Mapping* mapping) { return isLive(*mapping); });
            addresses.push_back(GpuAddress{live == mappings.end() ? 0 : (*live)->address - (*live)->offset});
        }
        return addresses;
    }

    size_t read(GpuAddress address, std::span<std::byte> out) const override {
        size_t done = 0;
        while (done < out.size()) {
            const storage::Bytes bytes = bytesAt((uint64_t(address) + done) & kAddressMask);
            if (bytes.empty()) break;
            const size_t size = std::min(bytes.size(), out.size() - done);
            std::memcpy(&out[done], bytes.data(), size);
            done += size;
        }
        return done;
    }

private:
    struct Found {
        const Mapping* mapping;
        bool listed;
    };

    bool isLive(const Mapping& mapping) const {
        return mapping.gpu == gpu_ && mapping.firstSubmission <= submission_ && submission_ < mapping.endSubmission;
    }

    const Found* find(uint64_t address) const {
        for (;; searchedAll_ = true) {
            const auto after = found_.upper_bound(address);
            const Found* before = after == found_.begin() ? nullptr : &std::prev(after)->second;
            if (before && address - before->mapping->address < before->mapping->size) return before;
            if (searchedAll_) return nullptr;
            // Only now, since nearly every address is in a listed buffer, and a run has many more.
            for (const Mapping& mapping : history_.mappings_) {
                if (isLive(mapping)) found_.try_emplace(mapping.address, Found{&mapping, false});
            }
        }
    }

    storage::Bytes bytesAt(uint64_t address) const {
        // Command buffers are recorded even when memory is not.
        if (const auto after = commandBuffers_.upper_bound(address); after != commandBuffers_.begin()) {
            const auto& [start, id] = *std::prev(after);
            constexpr uint64_t kLargestCommandBuffer = 4 << 20;
            const storage::Bytes words = address - start < kLargestCommandBuffer ? history_.blob(id) : storage::Bytes{};
            if (address - start < words.size()) return words.subspan(address - start);
        }
        const Found* found = find(address);
        if (!found) return {};
        const Mapping& mapping = *found->mapping;
        const std::optional<int64_t> when = nextUses_ ? nextUseOf(mapping.buffer) : submission_;
        return when ? history_.bytesAt(mapping.buffer, mapping.offset + (address - mapping.address), *when)
                    : storage::Bytes{};
    }

    std::optional<int64_t> nextUseOf(int64_t buffer) const {
        const auto [entry, isNew] = nextUses_->try_emplace(buffer);
        if (isNew) entry->second = history_.nextUse(buffer, gpu_, submission_);
        return entry->second;
    }

    MemoryHistory& history_;
    int64_t submission_;
    int64_t gpu_;
    std::vector<int64_t> listed_;
    std::map<uint64_t, storage::BlobId> commandBuffers_;
    mutable std::map<uint64_t, Found> found_;
    mutable bool searchedAll_ = false;
    mutable std::optional<std::map<int64_t, std::optional<int64_t>>> nextUses_;  // By buffer, in a view of afterwards.
};

MemoryHistory::MemoryHistory(storage::CaptureFile& file, storage::RunId run, bool isVirtual)
    : file_(file), missesWork_(isVirtual && run != storage::RunId::Host) {
    auto buffers = file.database().query(
        "SELECT id, in_vram, always_resident, cpu_mapped, copied FROM gpu_buffers"
        " WHERE gpu IN (SELECT id FROM gpus WHERE run = ?)",
        run);
    while (buffers.step()) {
        // What a virtual chip has not written may be what it skipped.
        const bool onlyExecuted = isVirtual && !buffers.get<bool>(3);
        buffers_[buffers.get<int64_t>(0)] = {buffers.get<bool>(1), buffers.get<bool>(2),
                                             buffers.get<bool>(4) && !onlyExecuted,
                                             onlyExecuted ? decode::Origin::Executed : decode::Origin::Read};
    }
    auto rows = file.database().query(
        "SELECT gpu, buffer, address, size, offset, first_submission, end_submission, sparse FROM gpu_mappings"
        " WHERE gpu IN (SELECT id FROM gpus WHERE run = ?)",
        run);
    while (rows.step()) {
        mappings_.push_back({rows.get<int64_t>(0), rows.get<int64_t>(1), rows.get<uint64_t>(2), rows.get<uint64_t>(3),
                             rows.get<uint64_t>(4), rows.get<int64_t>(5),
                             rows.get<std::optional<int64_t>>(6).value_or(INT64_MAX), rows.get<bool>(7)});
    }
    for (const Mapping& mapping : mappings_) {
        if (mapping.buffer) buffers_[mapping.buffer].mappings.push_back(&mapping);
    }
}

std::unique_ptr<SubmissionMemory> MemoryHistory::at(int64_t submission, int64_t gpu, std::vector<int64_t> listed) {
    return std::make_unique<View>(*this, submission, gpu, std::move(listed));
}

std::optional<int64_t> MemoryHistory::nextUse(int64_t buffer, int64_t gpu, int64_t submission) {
    auto rows = file_.database().query("SELECT id, buffers FROM submissions WHERE id > ? AND gpu = ? ORDER BY id",
                                       submission, gpu);
    while (rows.step()) {
        const storage::Bytes listed = blob(rows.get<storage::BlobId>(1));
        bool isListed = buffers_[buffer].alwaysResident;
        for (size_t at = 0; !isListed && at + sizeof buffer <= listed.size(); at += sizeof buffer)
            isListed = std::memcmp(&listed[at], &buffer, sizeof buffer) == 0;
        if (isListed) return rows.get<int64_t>(0);
    }
    return std::nullopt;
}

storage::Bytes MemoryHistory::blob(storage::BlobId id) {
    if (const auto found = blobs_.find(id); found != blobs_.end()) return found->second;
    if (cachedBytes_ > kBlobCacheBytes) {
        blobs_.clear();
        cachedBytes_ = 0;
    }
    const auto& bytes = blobs_.emplace(id, file_.blobs().get(id)).first->second;
    cachedBytes_ += bytes.size();
    return bytes;
}

storage::Bytes MemoryHistory::bytesAt(int64_t bufferId, uint64_t offset, int64_t submission) {
    Buffer& buffer = buffers_[bufferId];
    if (!buffer.pages) {
        auto& pages = buffer.pages.emplace();
        auto rows = file_.database().query(
            "SELECT submission, offset, size, blob FROM gpu_memory WHERE buffer = ? ORDER BY submission", bufferId);
        while (rows.step()) {
            const uint64_t size = std::min(rows.get<uint64_t>(2), capture::drm::kLargestExtent);
            for (uint32_t at = 0; at < size; at += kPageBytes) {
                pages[(rows.get<uint64_t>(1) + at) / kPageBytes].push_back(
                    {rows.get<int64_t>(0), rows.get<storage::BlobId>(3), at});
            }
        }
    }
    if (const auto page = buffer.pages->find(offset / kPageBytes); page != buffer.pages->end()) {
        const auto later = std::ranges::upper_bound(page->second, submission, {}, &PageVersion::submission);
        if (later != page->second.begin()) {
            const PageVersion& version = *std::prev(later);
            const storage::Bytes bytes = blob(version.blob);
            if (bytes.size() < version.offsetInBlob + kPageBytes)
                throw std::runtime_error("the capture is damaged: a page of GPU memory is cut short");
            return bytes.subspan(version.offsetInBlob, kPageBytes).subspan(offset % kPageBytes);
        }
    }
    static constexpr std::array<std::byte, kPageBytes> kZeros{};
    return buffer.unwrittenIsZero ? std::span(kZeros).subspan(offset % kPageBytes) : storage::Bytes{};
}

}  // namespace gpuscope::inspect
