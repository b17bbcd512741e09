// Which waits a large write excuses.
#include "decode/check/waits.h"

#include <gtest/gtest.h>

#include <random>

#include "decode/packets/packet_walker.h"

namespace gpuscope::decode {
namespace {

struct Zeros : GpuMemory {
    size_t read(GpuAddress, std::span<std::byte> out) const override {
        std::ranges::fill(out, std::byte{});
        return out.size();
    }
};

TEST(Waits, AreSuspectOnlyWhereNoFillHasReached) {
    constexpr uint32_t kWords = 1 << 14, kFill = 0xc0055000, kFromData = 2 << 29, kWait = 0xc0053c00,
                       kUntilEqual = 0x13;
    std::mt19937 random(3);
    std::vector<bool> isFilled(2 * size_t{kWords});
    WaitChecker checker;
    const Zeros memory;
    const auto see = [&](const std::vector<uint32_t>& words) {
        return checker.see(*PacketWalker(Generation::Gfx8, Ring::Graphics, words).next(), {}, 0, &memory);
    };
    for (int round = 0; round < 400; ++round) {
        const uint32_t first = random() % kWords, count = 17 + random() % 100;
        see({kFill, kFromData, 1, 0, 4 * first, 0, 4 * count});
        std::fill_n(isFilled.begin() + first, count, true);
        for (const uint32_t word : {first + count - 1, first + count, uint32_t(random() % kWords)})
            ASSERT_EQ(see({kWait, kUntilEqual, 4 * word, 0, 1, ~0U, 4}), !isFilled[word]) << round;
    }
}

}  // namespace
}  // namespace gpuscope::decode
