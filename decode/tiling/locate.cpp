// The test picture, and the search for its elements in raw bytes.
#include <algorithm>
#include <cstring>
#include <random>
#include <unordered_map>

#include "decode/tiling/infer.h"

namespace gpuscope::decode {
namespace {

// Smaller elements repeat too often to be found alone, and are sought in groups that fill this many bytes.
constexpr uint32_t kWordBytes = 4;
constexpr size_t kTrialSamples = 64;
constexpr size_t kSamples = 4096;

uint64_t mixed(uint64_t value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xd6e8feb86659fd93;
    return value ^ value >> 32;
}

uint64_t keyOf(const std::byte* word, size_t size) {
    uint64_t halves[2] = {};
    std::memcpy(halves, word, size);
    return mixed(halves[0] + 1) ^ halves[1];
}

// The elements of one word, in the order of memory: a guess at the lowest bits of the equation.
using Grouping = std::vector<Terms>;

std::vector<Grouping> groupings(uint32_t bytesPerElement) {
    std::vector<Grouping> all{{0}};
    for (uint32_t bytes = bytesPerElement; bytes < kWordBytes; bytes *= 2) {
        std::vector<Grouping> wider;
        for (const Grouping& grouping : all) {
            for (const Terms next : parseEquation("x0 y0 x1 y1 x2 y2")) {
                if (allTerms(grouping) & next) continue;
                Grouping& added = wider.emplace_back(grouping);
                for (const Terms member : grouping) added.push_back(member | next);
            }
        }
        all = wider;
    }
    return all;
}

struct Probe {
    const Grouping* grouping;
    uint32_t x;
    uint32_t y;
    uint64_t key;
};

class Search {
public:
    Search(const Surface& shape, std::span<const std::byte> picture, std::span<const std::byte> raw)
        : shape_(shape), picture_(picture), raw_(raw), wordBytes_(std::max(shape.bytesPerElement, kWordBytes)) {}

    void addProbes(const Grouping& grouping, size_t count) {
        const uint32_t xBits = coordinateOf(allTerms(grouping), Axis::X);
        const uint32_t yBits = coordinateOf(allTerms(grouping), Axis::Y);
        if (xBits >= shape_.width || yBits >= shape_.height) return;
        // A few along the far edges, where a coordinate's top bit may be seen alone.
        for (size_t i = 0; i < count; ++i) {
            const auto x =
                uint32_t(i % 32 == 0 ? shape_.width - 1 - xBits : random_() % (shape_.width - xBits)) & ~xBits;
            const auto y =
                uint32_t(i % 32 == 1 ? shape_.height - 1 - yBits : random_() % (shape_.height - yBits)) & ~yBits;
            std::byte word[16];
            for (size_t member = 0; member < grouping.size(); ++member) {
                const size_t element = size_t{y + coordinateOf(grouping[member], Axis::Y)} * shape_.width + x +
                                       coordinateOf(grouping[member], Axis::X);
                std::memcpy(word + member * shape_.bytesPerElement, &picture_[element * shape_.bytesPerElement],
                            shape_.bytesPerElement);
            }
            probes_.push_back({&grouping, x, y, keyOf(word, wordBytes_)});
        }
    }

    // The probes that are in exactly one place, with that place. It forgets them all.
    std::vector<std::pair<Probe, uint64_t>> run() {
        struct Places {
            size_t count = 0;
            uint64_t last = 0;
        };
        std::unordered_map<uint64_t, Places> places;
        // Nearly every word of the raw bytes is no probe's, and this says so without a look-up.
        std::vector<bool> maybe(1 << 20);
        for (const Probe& probe : probes_) {
            places[probe.key] = {};
            maybe[probe.key % (1 << 20)] = true;
        }
        for (uint64_t offset = 0; offset + wordBytes_ <= raw_.size(); offset += wordBytes_) {
            const uint64_t key = keyOf(&raw_[offset], wordBytes_);
            if (!maybe[key % (1 << 20)]) continue;
            if (const auto found = places.find(key); found != places.end())
                found->second = {found->second.count + 1, offset};
        }
        std::vector<std::pair<Probe, uint64_t>> unique;
        for (const Probe& probe : probes_)
            if (places[probe.key].count == 1) unique.emplace_back(probe, places[probe.key].last);
        probes_.clear();
        return unique;
    }

private:
    const Surface& shape_;
    std::span<const std::byte> picture_;
    std::span<const std::byte> raw_;
    uint32_t wordBytes_;
    std::mt19937 random_;
    std::vector<Probe> probes_;
};

}  // namespace

std::vector<std::byte> testPicture(uint32_t width, uint32_t height, uint32_t bytesPerElement) {
    std::vector<std::byte> bytes(size_t{width} * height * bytesPerElement);
    std::byte* element = bytes.data();
    for (uint64_t y = 0; y < height; ++y) {
        for (uint64_t x = 0; x < width; ++x, element += bytesPerElement) {
            const uint64_t coordinates =
                (x & 255) | (y & 255) << 8 | (x >> 8 & 15) << 20 | (y >> 8 & 15) << 16 | 0xff000000;
            const uint64_t noise = mixed(1 + (y << 32 | x));
            const uint64_t words[] = {bytesPerElement == 4 ? coordinates : noise, mixed(noise)};
            std::memcpy(element, words, bytesPerElement);
        }
    }
    return bytes;
}

std::vector<Sighting> locateElements(const Surface& shape, std::span<const std::byte> picture,
                                     std::span<const std::byte> raw) {
    const std::vector<Grouping> all = groupings(shape.bytesPerElement);
    Search search(shape, picture, raw);
    std::vector<size_t> votes(all.size());
    if (all.size() > 1) {
        for (const Grouping& grouping : all) search.addProbes(grouping, kTrialSamples);
        for (const auto& [probe, offset] : search.run()) ++votes[size_t(probe.grouping - all.data())];
    }
    const Grouping& best = all[size_t(std::ranges::max_element(votes) - votes.begin())];
    search.addProbes(best, kSamples);
    std::vector<Sighting> sightings;
    for (const auto& [probe, offset] : search.run())
        for (size_t member = 0; member < best.size(); ++member)
            sightings.push_back({probe.x + coordinateOf(best[member], Axis::X),
                                 probe.y + coordinateOf(best[member], Axis::Y),
                                 offset + member * shape.bytesPerElement});
    return sightings;
}

}  // namespace gpuscope::decode
