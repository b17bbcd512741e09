// The one way in which blobs and call chunks are stored: a zstd frame if that is shorter, else the bytes themselves.
#pragma once

#include <memory>
#include <vector>

#include "storage/database.h"

struct ZSTD_CCtx_s;

namespace gpuscope::storage {

// No writer makes a larger blob or chunk, so a reader can refuse a file that claims one.
constexpr size_t kLargestPacked = size_t{256} << 20;

class Packer {
public:
    Packer();

    // The result is `plain` itself, or valid until the next call.
    Bytes pack(Bytes plain);

private:
    size_t compress(Bytes plain);

    std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
    std::vector<std::byte> buffer_;
};

// `plain` has the size that was stored beside the data. False when the data is damaged.
[[nodiscard]] bool unpack(Bytes packed, std::span<std::byte> plain);

}  // namespace gpuscope::storage
