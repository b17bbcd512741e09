// The inner loop of detiling and retiling, for any vector width.
//
// The low bits of a tiled address are plain coordinate bits, so a vector of tiled memory is a small box of texels, and
// a vector of linear memory is a piece of a row. 2^n boxes side by side hold the same texels as 2^n such pieces. One
// becomes the other in n stages, each of which trades one bit of the vector's number for one bit of the byte's place.
//
// The files that include the loop are compiled for other instruction sets, so it calls no inline function that the rest
// of the program could share with it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuscope::decode {

constexpr unsigned kMaxVectorBytes = 64;
constexpr unsigned kMaxShuffleStages = 5;

struct ShufflePlan {
    unsigned vectorBytes = 0;
    unsigned stages = 0;
    // For each stage and each vector of a pair, the byte of the pair that each of its bytes takes.
    alignas(kMaxVectorBytes) uint8_t picks[kMaxShuffleStages][2][kMaxVectorBytes] = {};
    size_t pieceOffsets[1U << kMaxShuffleStages] = {};  // From the first piece, in linear memory.
    uint64_t aboveGap = 0;
    unsigned gapBits = 0;
};

struct BoxPlace {
    uint64_t blocks;
    uint64_t bits;
};

// The rows that one line of boxes covers.
struct BoxRow {
    BoxPlace place;
    size_t linear;
    uint32_t pieces;  // A bit for each piece that is inside the level. Retiling needs them all.
};

struct ShuffleJob {
    const ShufflePlan* plan;
    bool toLinear;
    bool streams;  // Writes go around the cache, and are aligned.
    std::byte* tiled;
    std::byte* linear;
    const BoxPlace* boxes;  // 2^stages for each column. A column is one vector wide in linear memory.
    size_t columns;
    size_t columnsAtOnce;
    const BoxRow* rows;
    size_t rowCount;
};

void shuffleSsse3(const ShuffleJob& job);
void shuffleAvx512(const ShuffleJob& job);

template <class Vectors, unsigned Stages, bool ToLinear, bool Streams>
void shuffleColumns(const ShuffleJob& job) {
    using Vector = typename Vectors::Vector;
    constexpr unsigned kCount = 1U << Stages;
    const ShufflePlan& plan = *job.plan;
    typename Vectors::Picks picks[Stages ? Stages : 1][2];
    for (unsigned stage = 0; stage < (Stages ? Stages : 1); ++stage)
        for (unsigned half = 0; half < 2; ++half) picks[stage][half] = Vectors::prepare(plan.picks[stage][half]);
    const uint64_t aboveGap = plan.aboveGap;
    const uint64_t gapFactor = (uint64_t{1} << plan.gapBits) - 1;
    std::byte* const tiled = job.tiled;
    const auto boxAt = [=](const BoxPlace& row, const BoxPlace& column) {
        const uint64_t blocks = row.blocks + column.blocks;
        return tiled + blocks + (blocks & aboveGap) * gapFactor + (row.bits ^ column.bits);
    };

    for (size_t first = 0; first < job.columns; first += job.columnsAtOnce) {
        const size_t end = first + job.columnsAtOnce < job.columns ? first + job.columnsAtOnce : job.columns;
        // Tiled memory is visited in an order that the processor cannot foresee.
        const size_t ahead = (job.columns - end < job.columnsAtOnce ? job.columns - end : job.columnsAtOnce) * kCount;
        for (size_t r = 0; r < job.rowCount; ++r) {
            const BoxPlace row = job.rows[r].place;
            const uint32_t present = job.rows[r].pieces;
            std::byte* pieces = job.linear + job.rows[r].linear + first * sizeof(Vector);
            const BoxPlace* const last = job.boxes + end * kCount;
            for (const BoxPlace* boxes = job.boxes + first * kCount; boxes != last; boxes += kCount) {
                Vector v[kCount];
#pragma GCC unroll 32
                for (unsigned i = 0; i < kCount; ++i) {
                    if (ToLinear) __builtin_prefetch(boxAt(row, boxes[ahead + i]), 0, 2);
                    v[i] = Vectors::load(ToLinear ? boxAt(row, boxes[i]) : pieces + plan.pieceOffsets[i]);
                }
                if (Stages == 0) v[0] = Vectors::pick(v[0], v[0], picks[0][0]);
#pragma GCC unroll 5
                for (unsigned bit = 1, stage = 0; bit < kCount; bit *= 2, ++stage) {
#pragma GCC unroll 32
                    for (unsigned i = 0; i < kCount; ++i) {
                        if (i & bit) continue;
                        const Vector low = Vectors::pick(v[i], v[i | bit], picks[stage][0]);
                        v[i | bit] = Vectors::pick(v[i], v[i | bit], picks[stage][1]);
                        v[i] = low;
                    }
                }
#pragma GCC unroll 32
                for (unsigned i = 0; i < kCount; ++i)
                    if (!ToLinear || (present >> i & 1))
                        Vectors::template store<Streams>(
                            ToLinear ? pieces + plan.pieceOffsets[i] : boxAt(row, boxes[i]), v[i]);
                pieces += sizeof(Vector);
            }
        }
    }
}

template <class Vectors, unsigned Stages = 0>
void shuffleWith(const ShuffleJob& job) {
    if constexpr (Stages < Vectors::kMaxStages)
        if (job.plan->stages > Stages) return shuffleWith<Vectors, Stages + 1>(job);
    if constexpr (Vectors::kCanStream) {
        if (job.streams) {
            job.toLinear ? shuffleColumns<Vectors, Stages, true, true>(job)
                         : shuffleColumns<Vectors, Stages, false, true>(job);
            return Vectors::finishStreams();
        }
    }
    job.toLinear ? shuffleColumns<Vectors, Stages, true, false>(job)
                 : shuffleColumns<Vectors, Stages, false, false>(job);
}

}  // namespace gpuscope::decode
