// The shuffle on two boxes of 16 bytes side by side, since AVX2 picks bytes only inside each half.
#ifdef __AVX2__
#include <immintrin.h>

#include "decode/tiling/shuffle.h"

namespace gpuscope::decode {
namespace {

struct Avx2 {
    using Vector = __m256i;
    struct Picks {
        __m256i fromLow;
        __m256i fromHigh;
    };
    static constexpr unsigned kLanes = 2;
    static constexpr unsigned kMaxStages = 4;

    // An index with its top bit set picks zero.
    static Picks prepare(const uint8_t* picks) {
        const __m256i indices = _mm256_broadcastsi128_si256(_mm_load_si128(reinterpret_cast<const __m128i*>(picks)));
        return {_mm256_add_epi8(indices, _mm256_set1_epi8(0x70)), _mm256_sub_epi8(indices, _mm256_set1_epi8(0x10))};
    }
    static Vector pick(Vector low, Vector high, const Picks& picks) {
        return _mm256_or_si256(_mm256_shuffle_epi8(low, picks.fromLow), _mm256_shuffle_epi8(high, picks.fromHigh));
    }
    static Vector load(const std::byte* from) { return _mm256_loadu_si256(reinterpret_cast<const Vector*>(from)); }
    static Vector gather(const std::byte* first, const std::byte* last) {
        return _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(last), reinterpret_cast<const __m128i*>(first));
    }
    template <bool Streams>
    static void store(std::byte* to, Vector value) {
        Streams ? _mm256_stream_si256(reinterpret_cast<Vector*>(to), value)
                : _mm256_storeu_si256(reinterpret_cast<Vector*>(to), value);
    }
    // Streaming a quarter of a cache line would be slow.
    template <bool>
    static void scatter(std::byte* first, std::byte* last, Vector value) {
        _mm256_storeu2_m128i(reinterpret_cast<__m128i*>(last), reinterpret_cast<__m128i*>(first), value);
    }
};

}  // namespace

void shuffleAvx2(const ShuffleJob& job) {
    shuffleWith<Avx2>(job);
    _mm_sfence();
}

}  // namespace gpuscope::decode
#endif
