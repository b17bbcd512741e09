// The shuffle on whole cache lines.
#ifdef __AVX512VBMI__
#include <immintrin.h>

#include "decode/tiling/shuffle.h"

namespace gpuscope::decode {
namespace {

struct Avx512 {
    using Vector = __m512i;
    using Picks = __m512i;
    static constexpr unsigned kMaxStages = kMaxShuffleStages;
    static constexpr bool kCanStream = true;

    static Picks prepare(const uint8_t* picks) { return _mm512_load_si512(picks); }
    static Vector load(const std::byte* from) { return _mm512_loadu_si512(from); }
    static Vector pick(Vector low, Vector high, Picks picks) { return _mm512_permutex2var_epi8(low, picks, high); }
    template <bool Streams>
    static void store(std::byte* to, Vector value) {
        Streams ? _mm512_stream_si512(reinterpret_cast<Vector*>(to), value) : _mm512_storeu_si512(to, value);
    }
    static void finishStreams() { _mm_sfence(); }
};

}  // namespace

void shuffleAvx512(const ShuffleJob& job) { shuffleWith<Avx512>(job); }

}  // namespace gpuscope::decode
#endif
