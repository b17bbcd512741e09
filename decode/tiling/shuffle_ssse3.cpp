// The shuffle on 16 bytes at a time.
#ifdef __SSSE3__
#include <tmmintrin.h>

#include "decode/tiling/shuffle.h"

namespace gpuscope::decode {
namespace {

struct Ssse3 {
    using Vector = __m128i;
    struct Picks {
        __m128i fromLow;
        __m128i fromHigh;
    };
    static constexpr unsigned kMaxStages = 4;
    static constexpr bool kCanStream = false;  // Streaming a quarter of a cache line is slow.

    // An index with its top bit set picks zero.
    static Picks prepare(const uint8_t* picks) {
        const __m128i indices = _mm_load_si128(reinterpret_cast<const __m128i*>(picks));
        return {_mm_add_epi8(indices, _mm_set1_epi8(0x70)), _mm_sub_epi8(indices, _mm_set1_epi8(0x10))};
    }
    static Vector load(const std::byte* from) { return _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)); }
    static Vector pick(Vector low, Vector high, const Picks& picks) {
        return _mm_or_si128(_mm_shuffle_epi8(low, picks.fromLow), _mm_shuffle_epi8(high, picks.fromHigh));
    }
    template <bool>
    static void store(std::byte* to, Vector value) {
        _mm_storeu_si128(reinterpret_cast<__m128i*>(to), value);
    }
};

}  // namespace

void shuffleSsse3(const ShuffleJob& job) { shuffleWith<Ssse3>(job); }

}  // namespace gpuscope::decode
#endif
