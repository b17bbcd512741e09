// The buffers of one run: where each was mapped, and what it held, at any submission.
#pragma once

#include <map>
#include <unordered_map>

#include "inspect/runs/run_data.h"

namespace gpuscope::inspect {

class MemoryHistory {
public:
    MemoryHistory(storage::CaptureFile& file, storage::RunId run, bool isVirtual);

    // `submission` and `gpu` are ids in the file.
    std::unique_ptr<SubmissionMemory> at(int64_t submission, int64_t gpu, std::vector<int64_t> listed);

private:
    class View;

    struct Mapping {
        int64_t gpu, buffer;
        uint64_t address, size, offset;
        int64_t firstSubmission, endSubmission;
        bool sparse;
    };
    struct PageVersion {
        int64_t submission;
        storage::BlobId blob;
        uint32_t offsetInBlob;
    };
    struct Buffer {
        bool inVram = false;
        bool alwaysResident = false;
        bool unwrittenIsZero = false;
        decode::Origin origin = decode::Origin::Read;
        std::vector<const Mapping*> mappings;
        // By page, oldest first. Read from the file at first use.
        std::optional<std::unordered_map<uint64_t, std::vector<PageVersion>>> pages;
    };

    // The rest of the page from `offset` on; empty when it is unknown. Valid until the next call.
    storage::Bytes bytesAt(int64_t buffer, uint64_t offset, int64_t submission);
    // The first submission after this one that could reach the buffer.
    std::optional<int64_t> nextUse(int64_t buffer, int64_t gpu, int64_t submission);
    storage::Bytes blob(storage::BlobId id);

    storage::CaptureFile& file_;
    bool missesWork_;
    std::vector<Mapping> mappings_;
    std::unordered_map<int64_t, Buffer> buffers_;
    std::unordered_map<storage::BlobId, std::vector<std::byte>> blobs_;
    size_t cachedBytes_ = 0;
};

}  // namespace gpuscope::inspect
