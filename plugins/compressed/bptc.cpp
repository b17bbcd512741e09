// BC6H and BC7 (chapter 20), and BC4, of which BC5 is two (chapter 19).
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "plugins/compressed/blocks.h"

namespace gpuscope::compressed {
namespace {

// The specification's partitions: the subset of each pixel, row by row. A capital marks the subset's anchor, whose
// index is stored with one bit less.
constexpr std::string_view kWhole = "Aaaaaaaaaaaaaaaa";
constexpr std::string_view kTwoSubsets[] = {
    "AabbaabbaabbaabB", "AaabaaabaaabaaaB", "AbbbabbbabbbabbB", "AaabaabbaabbabbB", "AaaaaaabaaabaabB",
    "AabbabbbabbbbbbB", "AaabaabbabbbbbbB", "AaaaaaabaabbabbB", "AaaaaaaaaaabaabB", "AabbabbbbbbbbbbB",
    "AaaaaaababbbbbbB", "AaaaaaaaaaababbB", "AaababbbbbbbbbbB", "AaaaaaaabbbbbbbB", "AaaabbbbbbbbbbbB",
    "AaaaaaaaaaaabbbB", "AaaabaaabbbabbbB", "AbBbaaabaaaaaaaa", "AaaaaaaaBaaabbba", "AbBbaabbaaabaaaa",
    "AaBbaaabaaaaaaaa", "AaaabaaaBbaabbba", "AaaaaaaaBaaabbaa", "AbbbaabbaabbaaaB", "AaBbaaabaaabaaaa",
    "AaaabaaaBaaabbaa", "AbBaabbaabbaabba", "AaBbabbaabbabbaa", "AaababbbBbbabaaa", "AaaabbbbBbbbaaaa",
    "AbBbaaabbaaabbba", "AaBbbaabbaabbbaa", "AbababababababaB", "AaaabbbbaaaabbbB", "AbabbaBaababbaba",
    "AabbaabbBbaabbaa", "AaBbbbaaaabbbbaa", "AbabababBabababa", "AbbabaababbabaaB", "AbabbabababaabaB",
    "AbBbaabbbbaabbba", "AaabaabbBbaabaaa", "AaBbaabaabaabbaa", "AaBbbabbbbabbbaa", "AbBabaabbaababba",
    "AabbbbaabbaaaabB", "AbbaabbabaabbaaB", "AaaaabBaabbaaaaa", "AbaabbBaabaaaaaa", "AaBaabbbaabaaaaa",
    "AaaaaaBaabbbaaba", "AaaaabaaBbbaabaa", "AbbabbaabaabaabB", "AabbabbabbaabaaB", "AbBaaabbbaabbbaa",
    "AaBbbaabbbaaabba", "AbbabbaabbaabaaB", "AbbaaabbaabbbaaB", "AbbbbbbabaaaaaaB", "AaabbaaabbbaabbB",
    "AaaabbbbaabbaabB", "AaBbaabbbbbbaaaa", "AaBaaababbbabbba", "AbaaabaaabbbabbB"};
constexpr std::string_view kThreeSubsets[] = {
    "AabBaabbaccbcccC", "AaaBaabbCcbbcccb", "AaaacaabCcbbccbB", "AccCaaccaabbabbB", "AaaaaaaaBbccbbcC",
    "AabBaabbaaccaacC", "AacCaaccbbbbbbbB", "AabbaabbCcbbccbB", "AaaaaaaaBbbbcccC", "AaaabbbbBbbbcccC",
    "AaaabbBbcccccccC", "AabcaaBcaabcaabC", "AbbcabBcabbcabbC", "AbccaBccabccabcC", "AabBabbcbbccbccC",
    "AabBcaabCcaaccca", "AaaBaabbabbcbbcC", "AbbBaabbCaabccaa", "AaaabbccBbccbbcC", "AacCaaccaaccbbbB",
    "AbbBabbbacccaccC", "AaaBaaabCccbcccb", "AaaaaaBbabccabcC", "AaaabbaaCcBaccba", "AbcCaBccaabbaaaa",
    "AabcaabcBbcccccC", "AbbabcCbBccbabba", "AaaaabBabcCbbccb", "AaccbbacBbacaacC", "AbbaaBbacaaccccC",
    "AabbabccabCcaabB", "AaaacaaaCcbbcccB", "AaaaaaacBbccbccC", "AccCaaccaabcaabB", "AabBaabcaaccaccC",
    "AbcaaBcaabCaabca", "AaaabbBbccCcaaaa", "AbcabcabCaBcabca", "AbcacabcBCababca", "AabbccaabbCcaabB",
    "AabbbbCcccaaaabB", "AbaBababcccccccC", "AaaaaaaaCbcbcbcB", "AaccbBccaaccbbcC", "AacCaabbaaccaabB",
    "AccabcCbaccabccB", "AbabccCcccccabaB", "AaaacbcbCbcbcbcB", "AbaBababababcccC", "AccCabbbacccabbB",
    "AaacbBbcaaacbbbC", "AaaacBbccbbccbbC", "AcccaBbbabbbaccC", "AaacbbbcBbbcaaaC", "AbbaaBbaabbacccC",
    "AaaaaaaacbBccbbC", "AbbaaBbacccccccC", "AaccaabbaaBbaacC", "AaccbbccBbccaacC", "AaaaaaaaaaaacBbC",
    "AaaCaaabaaacaaaB", "AcccbcccacccBccC", "AbaBcccccccccccC", "AbbBcabbCcabccca"};

unsigned subsetOf(char pixel) { return unsigned((pixel | 0x20) - 'a'); }

class Bits {
public:
    explicit Bits(const uint8_t* block) { std::memcpy(&rest_, block, sizeof rest_); }

    int take(unsigned count) {
        const int value = int(uint32_t(rest_) & ((1U << count) - 1));
        rest_ >>= count;
        return value;
    }

    // The weight, out of 64, of the second endpoint at each pixel.
    std::array<int, 16> takeWeights(std::string_view partition, unsigned bits) {
        const int last = (1 << bits) - 1;
        std::array<int, 16> weights{};
        for (size_t i = 0; i < weights.size(); ++i)
            weights[i] = (take(bits - (partition[i] < 'a')) * 64 + last / 2) / last;
        return weights;
    }

private:
    __extension__ unsigned __int128 rest_ = 0;
};

int mix(int first, int second, int weight) { return (first * (64 - weight) + second * weight + 32) >> 6; }

struct Bc7Mode {
    unsigned subsets, partitionBits, rotationBits, selectorBits, colourBits, alphaBits;
    unsigned endpointsPerLowBit;  // 0: endpoints have no shared lowest bit.
    unsigned indexBits, secondIndexBits;
};

constexpr Bc7Mode kBc7Modes[] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 2, 0},
    {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2}, {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

struct Bc6Mode {
    int code;
    bool twoSubsets;
    bool hasDeltas;
    // The block's bits in order. "g2:4" is bit 4 of endpoint 2's green; "r0:0-9" are ten bits, in that order.
    std::string_view layout;
};

constexpr Bc6Mode kBc6Modes[] = {
    {0, true, true,
     "g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 "
     "b3:3"},
    {1, true, true,
     "g2:5 g3:4-5 r0:0-6 b3:0-1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5-4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 b1:0-5 "
     "b2:0-3 r2:0-5 r3:0-5"},
    {2, true, true,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:a g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3"},
    {6, true, true,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a g3:4 g2:0-3 g1:0-4 g0:a g3:0-3 b1:0-3 b0:a b3:1 b2:0-3 r2:0-3 b3:0 b3:2 r3:0-3 "
     "g2:4 b3:3"},
    {10, true, true,
     "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:a b2:4 g2:0-3 g1:0-3 g0:a b3:0 g3:0-3 b1:0-4 b0:a b2:0-3 r2:0-3 b3:1-2 r3:0-3 "
     "b3:4-3"},
    {14, true, true,
     "r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 r3:0-4 "
     "b3:3"},
    {18, true, true,
     "r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3-4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-5 "
     "r3:0-5"},
    {22, true, true,
     "r0:0-7 b3:0 b2:4 g0:0-7 g2:5-4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4 b3:2 "
     "r3:0-4 b3:3"},
    {26, true, true,
     "r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5-4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-5 b2:0-3 r2:0-4 b3:2 "
     "r3:0-4 b3:3"},
    {30, true, false,
     "r0:0-5 g3:4 b3:0-1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5-4 r1:0-5 g2:0-3 g1:0-5 g3:0-3 b1:0-5 "
     "b2:0-3 r2:0-5 r3:0-5"},
    {3, false, false, "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9"},
    {7, false, true, "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:a g1:0-8 g0:a b1:0-8 b0:a"},
    {11, false, true, "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:b-a g1:0-7 g0:b-a b1:0-7 b0:b-a"},
    {15, false, true, "r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:f-a g1:0-3 g0:f-a b1:0-3 b0:f-a"},
};

struct Endpoints {
    int values[4][3] = {};
    int widths[4][3] = {};
};

Endpoints takeEndpoints(Bits& bits, std::string_view layout) {
    const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
    Endpoints endpoints;
    for (size_t at = 0; at < layout.size(); at += 5) {
        const size_t channel = layout[at] == 'r' ? 0 : layout[at] == 'g' ? 1 : 2;
        const int endpoint = digit(layout[at + 1]);
        const int first = digit(layout[at + 3]);
        if (at + 4 < layout.size() && layout[at + 4] == '-') at += 2;
        const int last = digit(layout[at + 3]);
        for (int i = 0; i <= std::abs(last - first); ++i) {
            endpoints.values[endpoint][channel] |= bits.take(1) << (last < first ? first - i : first + i);
            ++endpoints.widths[endpoint][channel];
        }
    }
    return endpoints;
}

int signExtended(int value, int bits) { return int32_t(uint32_t(value) << (32 - bits)) >> (32 - bits); }

// To 16 bits, or to 15 and a sign.
int unquantised(int value, int bits, bool isSigned) {
    if (isSigned) value = signExtended(value, bits);
    const int range = 16 - isSigned;
    const int size = std::abs(value);
    if (bits == 16 || size == 0) return value;
    const int width = bits - isSigned;
    const int wide = size >= (1 << width) - 1 ? (1 << range) - 1 : ((size << range) + (1 << (range - 1))) >> width;
    return value < 0 ? -wide : wide;
}

// The interpolated value, scaled by 31/64 or 31/32, is the bits of a half float.
float halfOf(int value, bool isSigned) {
    const int half = std::abs(value) * 31 >> (isSigned ? 5 : 6);
    const float size = half >= 0x7c00 ? INFINITY
                       : half >> 10   ? std::ldexp(float((half & 1023) | 1024), (half >> 10) - 25)
                                      : std::ldexp(float(half), -24);
    return value < 0 ? -size : size;
}

}  // namespace

void decodeBc4(const uint8_t* block, bool isSigned, unsigned channel, Pixels& pixels) {
    const int stored[] = {isSigned ? int8_t(block[0]) : block[0], isSigned ? int8_t(block[1]) : block[1]};
    const auto normalised = [&](int value) { return std::max(float(value) / (isSigned ? 127 : 255), -1.0F); };
    const float first = normalised(stored[0]);
    const float second = normalised(stored[1]);
    const int steps = stored[0] > stored[1] ? 7 : 5;
    float palette[8] = {first, second, 0, 0, 0, 0, isSigned ? -1.0F : 0.0F, 1};
    for (int i = 1; i < steps; ++i) palette[i + 1] = (first * float(steps - i) + second * float(i)) / float(steps);
    uint64_t indices = 0;
    std::memcpy(&indices, block + 2, 6);
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i][channel] = palette[indices >> 3 * i & 7];
}

void decodeBc6h(const uint8_t* block, bool isSigned, Pixels& pixels) {
    Bits bits(block);
    const int code = bits.take(block[0] & 2 ? 5 : 2);
    const Bc6Mode* mode = std::ranges::find(kBc6Modes, code, &Bc6Mode::code);
    if (mode == std::end(kBc6Modes)) return;
    const Endpoints stored = takeEndpoints(bits, mode->layout);
    const int width = stored.widths[0][0];
    int endpoints[4][3] = {};
    for (int endpoint = 0; endpoint < (mode->twoSubsets ? 4 : 2); ++endpoint) {
        for (int channel = 0; channel < 3; ++channel) {
            int value = stored.values[endpoint][channel];
            if (endpoint && mode->hasDeltas)
                value = (stored.values[0][channel] + signExtended(value, stored.widths[endpoint][channel])) &
                        ((1 << width) - 1);
            endpoints[endpoint][channel] = unquantised(value, width, isSigned);
        }
    }
    const std::string_view partition = mode->twoSubsets ? kTwoSubsets[bits.take(5)] : kWhole;
    const std::array<int, 16> weights = bits.takeWeights(partition, mode->twoSubsets ? 3 : 4);
    for (size_t i = 0; i < pixels.size(); ++i) {
        const unsigned first = 2 * subsetOf(partition[i]);
        for (size_t channel = 0; channel < 3; ++channel)
            pixels[i][channel] =
                halfOf(mix(endpoints[first][channel], endpoints[first + 1][channel], weights[i]), isSigned);
    }
}

void decodeBc7(const uint8_t* block, Pixels& pixels) {
    if (block[0] == 0) return pixels.fill({0, 0, 0, 0});
    const unsigned number = std::countr_zero(block[0]);
    const Bc7Mode& mode = kBc7Modes[number];
    Bits bits(block);
    bits.take(number + 1);
    const int shape = bits.take(mode.partitionBits);
    const std::string_view partition =
        mode.subsets == 1 ? kWhole : (mode.subsets == 2 ? kTwoSubsets : kThreeSubsets)[shape];
    const int rotation = bits.take(mode.rotationBits);
    const bool swapsIndices = bits.take(mode.selectorBits);

    const auto storedBits = [&](unsigned channel) { return channel < 3 ? mode.colourBits : mode.alphaBits; };
    int endpoints[6][4] = {};
    for (unsigned channel = 0; channel < 4; ++channel)
        for (unsigned i = 0; i < 2 * mode.subsets; ++i) endpoints[i][channel] = bits.take(storedBits(channel));
    const unsigned lowBits = mode.endpointsPerLowBit != 0;
    for (unsigned i = 0, low = 0; i < 2 * mode.subsets; ++i) {
        if (lowBits && i % mode.endpointsPerLowBit == 0) low = unsigned(bits.take(1));
        for (unsigned channel = 0; channel < 4; ++channel) {
            const unsigned width = storedBits(channel) + lowBits;
            const int high = (endpoints[i][channel] << lowBits | int(low)) << (8 - width);
            endpoints[i][channel] = storedBits(channel) ? high | high >> width : 255;
        }
    }
    std::array<int, 16> colour = bits.takeWeights(partition, mode.indexBits);
    std::array<int, 16> alpha = mode.secondIndexBits ? bits.takeWeights(partition, mode.secondIndexBits) : colour;
    if (swapsIndices) std::swap(colour, alpha);
    for (size_t i = 0; i < pixels.size(); ++i) {
        const unsigned first = 2 * subsetOf(partition[i]);
        for (size_t channel = 0; channel < 4; ++channel)
            pixels[i][channel] = float(mix(endpoints[first][channel], endpoints[first + 1][channel],
                                           (channel < 3 ? colour : alpha)[i])) /
                                 255;
        if (rotation) std::swap(pixels[i][3], pixels[i][rotation - 1]);
    }
}

}  // namespace gpuscope::compressed
