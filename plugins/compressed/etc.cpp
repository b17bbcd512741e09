// ETC2 and EAC (chapter 22). A block is one big-endian number, and its pixels run down the columns.
#include <algorithm>

#include "plugins/compressed/blocks.h"

namespace gpuscope::compressed {
namespace {

using Colour = std::array<int, 3>;

class Block {
public:
    explicit Block(const uint8_t* bytes) {
        for (int i = 0; i < 8; ++i) bits_ = bits_ << 8 | bytes[i];
    }

    // Bits `high` down to `low`, as the specification numbers them.
    int operator()(int high, int low) const { return int(bits_ >> low & ((1U << (high - low + 1)) - 1)); }
    int operator()(int bit) const { return (*this)(bit, bit); }

private:
    uint64_t bits_ = 0;
};

constexpr int kSmallSteps[] = {2, 5, 9, 13, 18, 24, 33, 47};
constexpr int kLargeSteps[] = {8, 17, 29, 42, 60, 80, 106, 183};
constexpr int kDistances[] = {3, 6, 11, 16, 23, 32, 41, 64};
// The four positive modifiers of each table. The negative ones are one further from zero.
constexpr int kEacSteps[16][4] = {{2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12},
                                  {2, 5, 7, 11}, {2, 6, 8, 10}, {3, 6, 7, 10}, {2, 4, 7, 10},
                                  {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
                                  {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8}};

int columnOrder(size_t pixel) { return int(pixel % 4 * 4 + pixel / 4); }
int widened(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }
Colour widened(const Colour& c, int bits) { return {widened(c[0], bits), widened(c[1], bits), widened(c[2], bits)}; }
Colour lighter(const Colour& c, int step) { return {c[0] + step, c[1] + step, c[2] + step}; }

void setColour(std::array<float, 4>& pixel, const Colour& colour) {
    for (size_t channel = 0; channel < 3; ++channel) pixel[channel] = float(std::clamp(colour[channel], 0, 255)) / 255;
}

using Palette = std::array<Colour, 4>;

Palette tPalette(const Block& b) {
    const Colour first = widened({b(60, 59) << 2 | b(57, 56), b(55, 52), b(51, 48)}, 4);
    const Colour second = widened({b(47, 44), b(43, 40), b(39, 36)}, 4);
    const int distance = kDistances[b(35, 34) << 1 | b(32)];
    return {first, lighter(second, distance), second, lighter(second, -distance)};
}

Palette hPalette(const Block& b) {
    const Colour first = widened({b(62, 59), b(58, 56) << 1 | b(52), b(51) << 3 | b(49, 47)}, 4);
    const Colour second = widened({b(46, 43), b(42, 39), b(38, 35)}, 4);
    const int distance = kDistances[b(34) << 2 | b(32) << 1 | (first >= second)];
    return {lighter(first, distance), lighter(first, -distance), lighter(second, distance), lighter(second, -distance)};
}

Palette halfPalette(const Colour& base, int table, bool opaque) {
    const int small = opaque ? kSmallSteps[table] : 0;
    return {lighter(base, small), lighter(base, kLargeSteps[table]), lighter(base, -small),
            lighter(base, -kLargeSteps[table])};
}

void decodePlanar(const Block& b, Pixels& pixels) {
    const auto corner = [](int red, int green, int blue) {
        return Colour{widened(red, 6), widened(green, 7), widened(blue, 6)};
    };
    const Colour origin = corner(b(62, 57), b(56) << 6 | b(54, 49), b(48) << 5 | b(44, 43) << 3 | b(41, 39));
    const Colour right = corner(b(38, 34) << 1 | b(32), b(31, 25), b(24, 19));
    const Colour below = corner(b(18, 13), b(12, 6), b(5, 0));
    for (int i = 0; i < 16; ++i) {
        Colour colour{};
        for (size_t c = 0; c < 3; ++c)
            colour[c] = (i % 4 * (right[c] - origin[c]) + i / 4 * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        setColour(pixels[i], colour);
    }
}

int eacModifier(const Block& b, size_t pixel) {
    const int index = b(47 - 3 * columnOrder(pixel), 45 - 3 * columnOrder(pixel));
    const int step = kEacSteps[b(51, 48)][index % 4];
    return index < 4 ? -step - 1 : step;
}

}  // namespace

void decodeEtc2(const uint8_t* block, bool punchThrough, Pixels& pixels) {
    const Block b(block);
    const bool opaque = !punchThrough || b(33);
    const bool differential = punchThrough || b(33);
    Colour first{};
    Colour second{};
    for (int c = 0; c < 3; ++c) {
        const int top = 63 - 8 * c;
        first[c] = differential ? b(top, top - 4) : b(top, top - 3);
        second[c] = differential ? first[c] + (b(top - 5, top - 7) ^ 4) - 4 : b(top - 4, top - 7);
    }
    // A difference that overflows selects one of the modes that ETC2 added.
    const auto overflows = [&](size_t c) { return second[c] < 0 || second[c] > 31; };
    std::array<Palette, 2> halves{};
    if (overflows(0) || overflows(1))
        halves.fill(overflows(0) ? tPalette(b) : hPalette(b));
    else if (overflows(2))
        return decodePlanar(b, pixels);
    else
        halves = {halfPalette(widened(first, 4 + differential), b(39, 37), opaque),
                  halfPalette(widened(second, 4 + differential), b(36, 34), opaque)};
    for (size_t i = 0; i < pixels.size(); ++i) {
        const int index = b(16 + columnOrder(i)) << 1 | b(columnOrder(i));
        if (!opaque && index == 2)
            pixels[i] = {0, 0, 0, 0};
        else
            setColour(pixels[i], halves[(b(32) ? i / 4 : i % 4) / 2][index]);
    }
}

void decodeEacAlpha(const uint8_t* block, Pixels& pixels) {
    const Block b(block);
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i][3] = float(std::clamp(b(63, 56) + eacModifier(b, i) * b(55, 52), 0, 255)) / 255;
}

void decodeEac11(const uint8_t* block, bool isSigned, unsigned channel, Pixels& pixels) {
    const Block b(block);
    const int base = isSigned ? std::max<int>(int8_t(block[0]), -127) * 8 : block[0] * 8 + 4;
    const int top = isSigned ? 1023 : 2047;
    for (size_t i = 0; i < pixels.size(); ++i)
        pixels[i][channel] =
            float(std::clamp(base + eacModifier(b, i) * std::max(b(55, 52) * 8, 1), isSigned ? -top : 0, top)) /
            float(top);
}

}  // namespace gpuscope::compressed
