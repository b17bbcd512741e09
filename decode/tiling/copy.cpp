#include "decode/tiling/copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "decode/tiling/shuffle.h"

namespace gpuscope::decode {
namespace {

// Below this, starting a thread costs more than it saves.
constexpr uint64_t kBytesPerThread = 2 << 20;
constexpr unsigned kMaxThreads = 8;
// A copy this large would only push everything else out of the cache.
constexpr uint64_t kStreamingBytes = 8 << 20;
// Tiled memory is read in chunks of about this size, each fetched while the one before is shuffled.
constexpr size_t kChunkBytes = 32 << 10;

struct Kernel {
    unsigned vectorBytes;
    unsigned boxBytes;
    void (*run)(const ShuffleJob&);
};

std::vector<Kernel> usableKernels() {
    std::vector<Kernel> kernels;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi"))
        kernels.push_back({64, 64, shuffleAvx512});
    if (__builtin_cpu_supports("avx2")) kernels.push_back({32, 16, shuffleAvx2});
#endif
    return kernels;
}

// Whether a run of 2^boxBits bytes of tiled memory is a box: its address bits are single terms that reach no other bit.
bool holdsBoxes(const Level& level, unsigned boxBits) {
    if (level.equation.size() < boxBits || level.plane != Plane::Whole || level.inTail) return false;
    // The shares of a row and a column must add up after the gap is opened, too.
    if (level.rowStride % (uint64_t{1} << level.gap.first)) return false;
    const std::span<const Terms> all(level.equation);
    const std::span<const Terms> low = all.first(boxBits).subspan(floorLog2(level.bytesPerElement));
    const Terms beyondPiece = axisTerms(Axis::X) & ~coordinateTerms(Axis::X, (1U << low.size()) - 1);
    return std::ranges::all_of(low, [](Terms terms) { return std::has_single_bit(terms); }) &&
           !(allTerms(low) & (allTerms(all.subspan(boxBits)) | beyondPiece)) &&
           std::ranges::none_of(level.sliceXor, [&](uint32_t value) { return value % (1U << boxBits); });
}

// The index in a pair of vectors, whose bytes are in the order `from`, of each byte of a vector in the order `to`.
void fillPicks(uint8_t* picks, const Equation& from, const Equation& to, Terms pairTerm, Terms fixed) {
    for (unsigned byte = 0; byte < 1U << to.size(); ++byte) {
        Terms texel = fixed;
        unsigned index = 0;
        for (size_t bit = 0; bit < to.size(); ++bit) {
            if (!(byte >> bit & 1)) continue;
            texel |= to[bit];
            if (!to[bit]) index |= 1U << bit;
        }
        picks[byte] = uint8_t(index | evaluate(from, texel) | unsigned((texel & pairTerm) != 0) << to.size());
    }
}

// The terms of `list` that the bits of `number` select.
Terms selected(const Equation& list, unsigned number) {
    Terms terms = 0;
    for (size_t bit = 0; bit < list.size(); ++bit) terms |= number >> bit & 1 ? list[bit] : 0;
    return terms;
}

class Copier {
public:
    Copier(const Level& level, std::byte* tiled, std::byte* linear, bool toLinear, unsigned vectorBytes)
        : level_(level), tables_(level), tiled_(tiled), linear_(linear), toLinear_(toLinear) {
        for (const Kernel& kernel : usableKernels())
            if (!shuffle_ && kernel.vectorBytes <= vectorBytes) plan(kernel);
        band_ = {level.size.width, std::max(level.block.height, 8U), level.block.depth};
    }

    uint32_t bandsInLayer() const { return alignUp(level_.size.height, band_.height) / band_.height; }
    uint64_t bands() const {
        return uint64_t{bandsInLayer()} * (alignUp(level_.size.depth, band_.depth) / band_.depth);
    }

    // One row of blocks.
    void copyBand(uint64_t index) const {
        const uint32_t top = uint32_t(index % bandsInLayer()) * band_.height;
        const uint32_t front = uint32_t(index / bandsInLayer()) * band_.depth;
        const auto shuffled = uint32_t(shuffledBytes_ / level_.bytesPerElement);
        std::vector<BoxRow> rows;
        for (uint32_t z = front; z < std::min(front + band_.depth, level_.size.depth); ++z) {
            for (uint32_t y = top; y < std::min(top + band_.height, level_.size.height); ++y) {
                const bool byBoxes =
                    toLinear_ || isInside(coordinateTerms(Axis::Y, y) | coordinateTerms(Axis::Z, z) | boxTerms_);
                for (uint32_t sample = 0; sample < level_.samples; ++sample) {
                    const Terms at = coordinateTerms(Axis::Y, y) | coordinateTerms(Axis::Z, z) |
                                     coordinateTerms(Axis::Sample, sample);
                    const AxisShare row = tables_.y[y] + tables_.z[z] + tables_.sample[sample];
                    if (shuffled && byBoxes && !(at & boxTerms_))
                        rows.push_back({level_.spread(row.blocks), row.bits, linearOffset(at), piecesInside(at)});
                    copyElements(row, linear_ + linearOffset(at), byBoxes ? shuffled : 0);
                }
            }
        }
        if (rows.empty()) return;
        const size_t atOnce = std::max({std::bit_floor(kChunkBytes / rows.size() >> plan_.stages),
                                        size_t{level_.block.width} * level_.bytesPerElement, size_t{kCacheLineBytes}});
        shuffle_({&plan_, toLinear_, streams(), tiled_ + level_.offset, linear_, boxes_.data(), shuffledBytes_, atOnce,
                  rows.data(), rows.size()});
    }

private:
    size_t rowBytes() const { return size_t{level_.size.width} * level_.planeBytes(); }

    size_t linearOffset(Terms at) const {
        const size_t picture = size_t{coordinateOf(at, Axis::Z)} * level_.samples + coordinateOf(at, Axis::Sample);
        return (picture * level_.size.height + coordinateOf(at, Axis::Y)) * rowBytes();
    }

    bool isInside(Terms at) const {
        return coordinateOf(at, Axis::Y) < level_.size.height && coordinateOf(at, Axis::Z) < level_.size.depth;
    }

    uint32_t piecesInside(Terms at) const {
        uint32_t pieces = 0;
        for (size_t i = 0; i < pieceTerms_.size(); ++i) pieces |= uint32_t{isInside(at | pieceTerms_[i])} << i;
        return pieces;
    }

    bool streams() const {
        const uintptr_t alignment = toLinear_ ? uintptr_t(linear_) | rowBytes() : uintptr_t(tiled_) + level_.offset;
        return level_.linearBytes() >= kStreamingBytes && alignment % kCacheLineBytes == 0;
    }

    void plan(const Kernel& kernel) {
        const unsigned boxBits = floorLog2(kernel.boxBytes);
        if (!holdsBoxes(level_, boxBits) || rowBytes() < kernel.vectorBytes) return;
        const Equation box(level_.equation.begin(), level_.equation.begin() + boxBits);
        Equation piece(floorLog2(level_.bytesPerElement), 0);
        for (unsigned x = 0; piece.size() < boxBits; ++x) piece.push_back(termX(x));
        Equation onlyInBox;
        Equation onlyInPiece;
        std::ranges::copy_if(box, std::back_inserter(onlyInBox), [&](Terms t) { return t & ~allTerms(piece); });
        std::ranges::copy_if(piece, std::back_inserter(onlyInPiece), [&](Terms t) { return t & ~allTerms(box); });
        if (onlyInBox.size() > kMaxShuffleStages) return;

        shuffle_ = kernel.run;
        boxTerms_ = allTerms(onlyInBox);

        plan_.stages = unsigned(onlyInBox.size());

        if (toLinear_)
            planStages(box, piece, onlyInBox, onlyInPiece);
        else
            planStages(piece, box, onlyInPiece, onlyInBox);

        const unsigned count = 1U << plan_.stages;
        for (unsigned i = 0; i < count; ++i)
            plan_.pieceOffsets[i] = linearOffset(pieceTerms_.emplace_back(selected(onlyInBox, i)));
        shuffledBytes_ = rowBytes() - rowBytes() % kernel.vectorBytes;
        boxes_.reserve(shuffledBytes_ / kernel.boxBytes * count);
        for (size_t byte = 0; byte < shuffledBytes_; byte += kernel.boxBytes) {
            for (unsigned i = 0; i < count; ++i) {
                const AxisShare& share = tables_.x[byte / level_.bytesPerElement + selected(onlyInPiece, i)];
                boxes_.push_back(level_.spread(share.blocks) + share.bits);
            }
        }
    }

    void planStages(Equation order, const Equation& wanted, const Equation& leaving, const Equation& entering) {
        if (leaving.empty()) fillPicks(plan_.picks[0][0], order, wanted, 0, 0);
        for (size_t stage = 0; stage < leaving.size(); ++stage) {
            Equation next = order;
            std::ranges::replace(next, leaving[stage], entering[stage]);
            if (stage + 1 == leaving.size()) next = wanted;
            fillPicks(plan_.picks[stage][0], order, next, entering[stage], 0);
            fillPicks(plan_.picks[stage][1], order, next, entering[stage], leaving[stage]);
            order = next;
        }
    }

    void move(std::byte* tiled, std::byte* linear, size_t bytes) const {
        std::memcpy(toLinear_ ? linear : tiled, toLinear_ ? tiled : linear, bytes);
    }

    template <size_t Bytes>
    void copyEach(AxisShare row, std::byte* linear, uint32_t from) const {
        for (uint32_t x = from; x < level_.size.width; ++x) {
            const AxisShare sum = row + tables_.x[x];
            move(tiled_ + (level_.plane == Plane::Whole ? level_.offsetAt(sum) : level_.planeOffsetAt(sum)),
                 linear + x * Bytes, Bytes);
        }
    }

    // The rest of a row, from element `from` on.
    void copyElements(AxisShare row, std::byte* linear, uint32_t from) const {
        if (level_.equation.empty()) return move(tiled_ + level_.offsetAt(row), linear, rowBytes());
        switch (level_.planeBytes()) {
        case 1: return copyEach<1>(row, linear, from);
        case 2: return copyEach<2>(row, linear, from);
        case 3: return copyEach<3>(row, linear, from);
        case 4: return copyEach<4>(row, linear, from);
        case 8: return copyEach<8>(row, linear, from);
        default: return copyEach<16>(row, linear, from);
        }
    }

    ShufflePlan plan_;
    const Level& level_;
    const ShareTables tables_;
    std::byte* tiled_;
    std::byte* linear_;
    bool toLinear_;
    Extent band_;
    void (*shuffle_)(const ShuffleJob&) = nullptr;
    Terms boxTerms_ = 0;        // The y, z and sample bits inside a box.
    Equation pieceTerms_;       // Those of each piece.
    size_t shuffledBytes_ = 0;  // Of each row.
    std::vector<uint64_t> boxes_;
};

void copy(const Level& level, std::span<const std::byte> tiled, std::span<const std::byte> linear, bool toLinear,
          CopyLimits limits) {
    if (tiled.size() < level.end())
        throw std::runtime_error(
            fmt::format("the tiled memory has {} bytes, but the level reaches to byte {}", tiled.size(), level.end()));
    if (linear.size() != level.linearBytes())
        throw std::runtime_error(
            fmt::format("the picture has {} bytes, but the level has {}", linear.size(), level.linearBytes()));
    // The side that is written came in as mutable.
    const Copier copier(level, const_cast<std::byte*>(tiled.data()), const_cast<std::byte*>(linear.data()), toLinear,
                        limits.vectorBytes);
    std::atomic<uint64_t> next = 0;
    const auto work = [&] {
        for (uint64_t band = next++; band < copier.bands(); band = next++) copier.copyBand(band);
    };
    uint64_t threads = limits.threads;
    if (!threads && linear.size() >= 2 * kBytesPerThread)
        threads =
            std::min<uint64_t>({linear.size() / kBytesPerThread, std::thread::hardware_concurrency(), kMaxThreads});
    std::vector<std::jthread> others;
    while (others.size() + 1 < threads) others.emplace_back(work);
    work();
}

}  // namespace

void detile(const Level& level, std::span<const std::byte> tiled, std::span<std::byte> linear, CopyLimits limits) {
    copy(level, tiled, linear, true, limits);
}

void retile(const Level& level, std::span<const std::byte> linear, std::span<std::byte> tiled, CopyLimits limits) {
    copy(level, tiled, linear, false, limits);
}

}  // namespace gpuscope::decode
