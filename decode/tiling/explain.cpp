#include "decode/tiling/explain.h"

#include "decode/tiling/families.h"

namespace gpuscope::decode {
namespace {

std::string_view roleOf(const Level& level, unsigned bit) {
    if (bit < floorLog2(level.bytesPerElement)) return "byte";
    if (level.pipe.holds(bit)) return "pipe";
    if (level.bank.holds(bit)) return "bank";
    if (!level.equation[bit]) return "neighbour";
    if (!(level.equation[bit] & ~axisTerms(Axis::Sample))) return "sample";
    return level.equation[bit] & ~termsInside(level.microTile) ? "block" : "micro tile";
}

}  // namespace

Explanation explain(const Layout& layout, const Texel& texel) {
    Explanation result{.texel = texel, .offset = layout.offsetOf(texel)};
    const Level& level = layout.levels[texel.level];
    const AxisShare sum = level.share(Axis::X, texel.x) + level.share(Axis::Y, texel.y) +
                          level.share(Axis::Z, texel.slice) + level.share(Axis::Sample, texel.sample);
    const Terms terms = coordinateTerms(Axis::X, texel.x + level.tailX) |
                        coordinateTerms(Axis::Y, texel.y + level.tailY) | coordinateTerms(Axis::Z, texel.slice) |
                        coordinateTerms(Axis::Sample, texel.sample);
    const auto placeIn = [&](const Extent& tile) {
        return TilePlace{texel.x / tile.width, texel.y / tile.height, texel.slice / tile.depth};
    };
    result.blockOffset = level.offsetAt({sum.blocks, 0});
    result.microTile = placeIn(level.microTile);
    result.macroTile = placeIn(level.block);
    if (!level.split.empty()) result.splitPart = uint32_t(evaluate(level.split, terms));
    if (level.pipe.count) result.pipe = level.pipe.of(result.offset);
    if (level.bank.count) result.bank = level.bank.of(result.offset);
    const uint64_t inverted = sum.bits ^ evaluate(level.equation, terms);
    for (unsigned bit = 0; bit < level.equation.size(); ++bit)
        result.bits.push_back({bit, roleOf(level, bit), formatTerms(level.equation[bit]), (inverted >> bit & 1) != 0,
                               (sum.bits >> bit & 1) != 0});
    return result;
}

}  // namespace gpuscope::decode
