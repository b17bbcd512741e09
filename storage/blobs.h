// Byte strings that are stored once each, compressed and found by their content.
#pragma once

#include <array>
#include <vector>

#include "storage/compression.h"
#include "storage/database.h"
#include "storage/ids.h"

namespace gpuscope::storage {

// The work on a blob that needs no database, so that any thread may do it. `plain` must outlive this.
struct NewBlob {
    explicit NewBlob(Bytes bytes);

    Bytes plain;
    std::array<std::byte, 16> hash;
    std::optional<Packed> packed;  // Without it, Blobs packs one that it does not have yet.
};

class Blobs {
public:
    explicit Blobs(const Database& database);

    BlobId put(Bytes plain) { return put(NewBlob(plain)); }
    BlobId put(const NewBlob& blob);

    std::vector<std::byte> get(BlobId id);
    // Fills the start of `out` and returns the blob's size. Throws when it does not fit.
    size_t read(BlobId id, std::span<std::byte> out);

private:
    size_t seek(BlobId id);
    void unpackRow(BlobId id, std::span<std::byte> out);

    const Database& database_;
    Statement find_, insert_, select_;
};

}  // namespace gpuscope::storage
