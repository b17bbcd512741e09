// Byte strings that are stored once each, compressed and found by their content.
#pragma once

#include <vector>

#include "storage/compression.h"
#include "storage/database.h"
#include "storage/ids.h"

namespace gpuscope::storage {

class Blobs {
public:
    explicit Blobs(const Database& database);

    BlobId put(Bytes plain);

    std::vector<std::byte> get(BlobId id);
    // Fills the start of `out` and returns the blob's size. Throws when it does not fit.
    size_t read(BlobId id, std::span<std::byte> out);

private:
    size_t seek(BlobId id);
    void unpackRow(BlobId id, std::span<std::byte> out);

    const Database& database_;
    Statement find_, insert_, select_;
    Packer packer_;
};

}  // namespace gpuscope::storage
