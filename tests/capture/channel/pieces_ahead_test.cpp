#include "capture/recorder/pieces_ahead.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <set>

#include "capture/recorder/file_descriptor.h"

namespace gpuscope::capture {
namespace {

// Few seeds, so that there are repeats. Even ones compress.
void fill(std::span<std::byte> piece, uint32_t seed) {
    std::minstd_rand random(seed);
    std::ranges::generate(piece, [&] { return std::byte(random() >> 8 & (seed % 2 ? 0xff : 3)); });
}

TEST(Channel, PiecesThatArePreparedAheadAreTheOnesWhoseTurnItIs) {
    const FileDescriptor file(memfd_create("ring", MFD_CLOEXEC));
    Ring ring;
    ASSERT_TRUE(ftruncate(file.get(), Ring::kFileBytes) == 0 && ring.map(file.get()));
    std::mt19937 random(7);
    // From near the end, so that it wraps.
    const uint64_t start = kRingBytes - kPieceBytes;
    uint64_t end = start;
    for (int i = 0; i < 60; ++i) {
        constexpr uint32_t kSizes[] = {24, 5000, 40'000, kPieceBytes};
        const MessageHeader header{kSizes[random() % 4], random() % 4 ? MessageKind::Piece : MessageKind::Call, 0};
        std::memcpy(ring.at(end), &header, sizeof header);
        fill({ring.at(end) + sizeof header, header.size}, 1 + random() % 4);
        end += messageSpace(header.size);
    }

    std::set<std::array<std::byte, 16>> large;
    size_t packed = 0, repeats = 0;
    PiecesAhead ahead;
    for (uint64_t at = start; at < end; at += messageSpace(ring.headerAt(at).size)) {
        if (ring.headerAt(at).kind != MessageKind::Piece) continue;
        const Bytes piece = ring.payloadAt(at, ring.headerAt(at));
        const storage::NewBlob& blob = ahead.take(ring, piece, at, end);
        EXPECT_EQ(blob.plain.data(), piece.data());
        EXPECT_EQ(blob.hash, storage::NewBlob(piece).hash);
        if (piece.size() >= 40'000) repeats += !large.insert(blob.hash).second;
        if (!blob.packed) continue;
        ++packed;
        std::vector<std::byte> plain(piece.size());
        EXPECT_TRUE(storage::unpack(blob.packed->bytes(), plain) && std::ranges::equal(plain, piece));
    }
    EXPECT_EQ(packed, large.size());
    EXPECT_GT(repeats, 0);
}

}  // namespace
}  // namespace gpuscope::capture
