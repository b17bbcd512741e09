// The inner loop of detiling and retiling, for any vector width.
//
// The low bits of a tiled address are plain coordinate bits, so a short run of tiled memory is a small box of texels,
// while as many bytes of linear memory are a piece of a row. 2^n boxes side by side hold the same texels as 2^n pieces.
// One becomes the other in n stages, each of which trades one bit of the box's number for one bit of the byte's place.
//
// The files that include the loop are compiled for other instruction sets, so it calls no inline function that the rest
// of the program could share with it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuscope::decode {

constexpr unsigned kCacheLineBytes = 64;
constexpr unsigned kMaxShuffleStages = 5;

struct ShufflePlan {
    unsigned stages = 0;
    // For each stage and each box of a pair, the byte of the pair that each of its bytes takes.
    alignas(kCacheLineBytes) uint8_t picks[kMaxShuffleStages][2][kCacheLineBytes] = {};
    size_t pieceOffsets[1U << kMaxShuffleStages] = {};  // From the first piece, in linear memory.
};

// The rows that one line of boxes covers. A box lies at `blocks + (its entry in ShuffleJob::boxes ^ bits)`.
struct BoxRow {
    uint64_t blocks;
    uint64_t bits;
    size_t linear;
    uint32_t pieces;  // A bit for each piece that is inside the level. Retiling needs them all.
};

struct ShuffleJob {
    const ShufflePlan* plan;
    bool toLinear;
    bool streams;  // Writes go around the cache, and are aligned.
    std::byte* tiled;
    std::byte* linear;
    const uint64_t* boxes;  // 2^stages for each piece's width of a row.
    size_t rowBytes;        // Both are multiples of the vector's size.
    size_t bytesAtOnce;
    const BoxRow* rows;
    size_t rowCount;
};

void shuffleAvx2(const ShuffleJob& job);
void shuffleAvx512(const ShuffleJob& job);

template <class Vectors, unsigned Count>
[[gnu::always_inline]] inline void tradeBits(typename Vectors::Vector (&v)[Count],
                                             const typename Vectors::Picks (*picks)[2]) {
    if (Count == 1) v[0] = Vectors::pick(v[0], v[0], picks[0][0]);
#pragma GCC unroll 5
    for (unsigned bit = 1; bit < Count; bit *= 2, ++picks) {
#pragma GCC unroll 32
        for (unsigned i = 0; i < Count; ++i) {
            if (i & bit) continue;
            const auto low = Vectors::pick(v[i], v[i | bit], (*picks)[0]);
            v[i | bit] = Vectors::pick(v[i], v[i | bit], (*picks)[1]);
            v[i] = low;
        }
    }
}

template <class Vectors, unsigned Stages, bool ToLinear, bool Streams>
void shuffleRows(const ShuffleJob& job) {
    using Vector = typename Vectors::Vector;
    constexpr unsigned kCount = 1U << Stages;
    constexpr size_t kBoxBytes = sizeof(Vector) / Vectors::kLanes;
    constexpr size_t kLastLane = size_t{Vectors::kLanes - 1} * kCount;
    const ShufflePlan& plan = *job.plan;
    typename Vectors::Picks picks[Stages ? Stages : 1][2];
    for (unsigned stage = 0; stage < (Stages ? Stages : 1); ++stage)
        for (unsigned half = 0; half < 2; ++half) picks[stage][half] = Vectors::prepare(plan.picks[stage][half]);

    for (size_t first = 0; first < job.rowBytes; first += job.bytesAtOnce) {
        const size_t end = first + job.bytesAtOnce < job.rowBytes ? first + job.bytesAtOnce : job.rowBytes;
        // Tiled memory is visited in an order that the processor cannot foresee, so the next chunk is asked for.
        const size_t ahead =
            (job.rowBytes - end < job.bytesAtOnce ? job.rowBytes - end : job.bytesAtOnce) / kBoxBytes * kCount;
        for (size_t r = 0; r < job.rowCount; ++r) {
            const BoxRow row = job.rows[r];
            std::byte* const tiled = job.tiled + row.blocks;
            std::byte* const last = job.linear + row.linear + end;
            const uint64_t* boxes = job.boxes + first / kBoxBytes * kCount;
            const auto box = [&](size_t index) { return tiled + (boxes[index] ^ row.bits); };
            for (std::byte* pieces = last - (end - first); pieces != last;
                 pieces += sizeof(Vector), boxes += kLastLane + kCount) {
                Vector v[kCount];
#pragma GCC unroll 32
                for (unsigned i = 0; i < kCount; ++i) {
                    if (ToLinear || Vectors::kLanes > 1) __builtin_prefetch(box(ahead + i), 0, 2);
                    if (Vectors::kLanes > 1) __builtin_prefetch(box(ahead + kLastLane + i), 0, 2);
                    v[i] = ToLinear ? Vectors::gather(box(i), box(kLastLane + i))
                                    : Vectors::load(pieces + plan.pieceOffsets[i]);
                }
                tradeBits<Vectors>(v, picks);
#pragma GCC unroll 32
                for (unsigned i = 0; i < kCount; ++i) {
                    if (!ToLinear)
                        Vectors::template scatter<Streams>(box(i), box(kLastLane + i), v[i]);
                    else if (row.pieces >> i & 1)
                        Vectors::template store<Streams>(pieces + plan.pieceOffsets[i], v[i]);
                }
            }
        }
    }
}

template <class Vectors, unsigned Stages = 0>
void shuffleWith(const ShuffleJob& job) {
    if constexpr (Stages < Vectors::kMaxStages)
        if (job.plan->stages > Stages) return shuffleWith<Vectors, Stages + 1>(job);
    if (job.toLinear)
        job.streams ? shuffleRows<Vectors, Stages, true, true>(job) : shuffleRows<Vectors, Stages, true, false>(job);
    else
        job.streams ? shuffleRows<Vectors, Stages, false, true>(job) : shuffleRows<Vectors, Stages, false, false>(job);
}

}  // namespace gpuscope::decode
