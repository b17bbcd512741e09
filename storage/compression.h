// The one way in which blobs and call chunks are stored: a zstd frame if that is shorter, else the bytes themselves.
#pragma once

#include <vector>

#include "storage/database.h"

namespace gpuscope::storage {

// No writer makes a larger blob or chunk, so a reader can refuse a file that claims one.
constexpr size_t kLargestPacked = size_t{256} << 20;

class Packed {
public:
    // On any thread. `plain` must outlive this.
    explicit Packed(Bytes plain);

    Bytes bytes() const { return frame_.empty() ? plain_ : frame_; }

private:
    Bytes plain_;
    std::vector<std::byte> frame_;
};

// `plain` has the size that was stored beside the data. False when the data is damaged.
[[nodiscard]] bool unpack(Bytes packed, std::span<std::byte> plain);

}  // namespace gpuscope::storage
