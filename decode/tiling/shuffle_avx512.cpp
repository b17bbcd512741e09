// The shuffle on whole cache lines.
#ifdef __AVX512VBMI__
#include <immintrin.h>

#include "decode/tiling/shuffle.h"

namespace gpuscope::decode {
namespace {

struct Avx512 {
    using Vector = __m512i;
    using Picks = __m512i;
    static constexpr unsigned kLanes = 1;
    static constexpr unsigned kMaxStages = kMaxShuffleStages;

    static Picks prepare(const uint8_t* picks) { return _mm512_load_si512(picks); }
    static Vector pick(Vector low, Vector high, Picks picks) { return _mm512_permutex2var_epi8(low, picks, high); }
    static Vector load(const std::byte* from) { return _mm512_loadu_si512(from); }
    static Vector gather(const std::byte* box, const std::byte*) { return load(box); }
    template <bool Streams>
    static void store(std::byte* to, Vector value) {
        Streams ? _mm512_stream_si512(reinterpret_cast<Vector*>(to), value) : _mm512_storeu_si512(to, value);
    }
    template <bool Streams>
    static void scatter(std::byte* box, std::byte*, Vector value) {
        store<Streams>(box, value);
    }
};

}  // namespace

void shuffleAvx512(const ShuffleJob& job) {
    shuffleWith<Avx512>(job);
    _mm_sfence();
}

}  // namespace gpuscope::decode
#endif
