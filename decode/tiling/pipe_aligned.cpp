// In these modes a pixel's pipe depends on its position alone, so that depth, colour and their metadata meet in one
// pipe whatever the element's size. That fixes the pipe bits, and the rest follows:
//
//  - Each pipe bit claims one coordinate bit inside the block, its anchor.
//  - The block's other coordinate bits, outside the first 256 bytes, are spare.
//  - In a small block some pipe bit finds no anchor. It is starved, and takes a spare bit instead.
//  - The remaining spare bits fill the column and bank bits. Slice bits go to pipe bits that are not starved.
//
// AMD publishes only tables of the outcome. These rules were fitted to what its address library computes: for one
// sample with each pipe configuration that ruleOf accepts, and for more with those of Navi 10, 21 and 31.
#include "decode/tiling/pipe_aligned.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "decode/tiling/families.h"

namespace gpuscope::decode {
namespace {

using Order = SwizzleMode::Order;

struct PipeRule {
    Generation generation;
    unsigned pipeBits;
    // With packers there may be one more than there are pipe bits, and it becomes the block's top bit.
    Equation bits;
    bool knowsSamples;
};

std::optional<PipeRule> ruleOf(const Chip& chip) {
    const unsigned pipes = pipeBits(chip);
    const unsigned packers = std::max(packerBits(chip), 1U);
    if (chip.generation == Generation::Gfx10) {
        if (pipes != 3 && pipes != 4) return std::nullopt;
        return PipeRule{chip.generation, pipes,
                        parseEquation(pipes == 3 ? "x3^y3 x4^y4 x5^y5" : "x3^y3 x4^y4 x6^y5 x5^y6"), pipes == 4};
    }
    if (pipes - packers > 1 || pipes > 5) return std::nullopt;
    // Rising bits of one axis meet falling bits of the other.
    Equation bits{termY(4) ^ termX(packers + 4) ^ termY(packers + 4), termX(4) ^ termY(4)};
    for (unsigned i = 0; i + 1 < packers; ++i)
        bits.push_back(i % 2 ? termX(5 + i / 2) ^ termY(packers + 3 - i / 2)
                             : termY(5 + i / 2) ^ termX(packers + 3 - i / 2));
    return PipeRule{chip.generation, pipes, bits,
                    pipes == packers && pipes == (chip.generation == Generation::Gfx11 ? 5 : 4)};
}

// The order in which a volume's block gives out its spare bits, for elements of 1, 2, 4, 8 and 16 bytes.
constexpr std::array<std::string_view, 5> kGfx10VolumeSpares = {
    "y2 z3 y3 x4 z4", "z3 y2 x2 z4 y3 x4", "z2 y2 x2 z3 y3 x4", "z2 y1 x2 z3 y2 x3", "x1 z2 y1 x2 z3 y2 x3"};
constexpr std::array<std::string_view, 5> kVolumeSpares = {"y2 y3 z3 x3 z4", "y2 z3 y3 x2 z4 x3", "y2 z2 y3 x2 z3 x3",
                                                           "z3 y1 z2 y2 x2 y3 x3", "z3 y1 x1 z2 y2 x2 y3 x3"};

// Where samples leave a 256 KB block few pixels, its two free bank bits follow no simpler rule than its shape. A spare
// bit that is left after the columns joins the second.
struct CrowdedBlock {
    uint32_t pixels;
    std::string_view banks;
    bool columnsFromTop = false;
};

constexpr CrowdedBlock kCrowdedBlocks[] = {
    {128 * 64, "x8^y3 x7^y7"}, {64 * 64, "x2^x8^y7 x7^y2^y8"}, {32 * 64, "x8^y3^y8 x2^x9^y7", true}};

constexpr size_t kColumnBits = 2;
constexpr Terms kPixelTile = coordinateTerms(Axis::X, 7) | coordinateTerms(Axis::Y, 7);

// The x and y terms, from the lowest bit up; of two with the same bit, the one on `lead` comes first.
Equation ascending(Terms terms, Axis lead = Axis::X) {
    Equation list;
    for (unsigned bit = 0; bit < kAxisBits; ++bit)
        for (const Axis axis : {lead, lead == Axis::X ? Axis::Y : Axis::X})
            if (terms & term(axis, bit)) list.push_back(term(axis, bit));
    return list;
}

Equation reversed(Equation list) {
    std::ranges::reverse(list);
    return list;
}

// For each pipe bit, the lowest of its terms inside the block that no earlier one took; 0 when it is starved.
Equation anchorsOf(const Equation& pipes, Terms inside) {
    Equation anchors;
    for (const Terms pipe : pipes) {
        const Equation candidates = ascending(pipe & inside & ~allTerms(anchors), Axis::Y);
        anchors.push_back(candidates.empty() ? 0 : candidates[0]);
    }
    return anchors;
}

class Builder {
public:
    Builder(const PipeRule& rule, const SwizzleMode& mode, const Level& level, std::span<const Terms> micro)
        : rule_(rule),
          mode_(mode),
          level_(level),
          size_(floorLog2(level.bytesPerElement)),
          sampleBits_(floorLog2(level.samples)),
          samplesFirst_(mode.order == Order::Z || rule.generation == Generation::Gfx11),
          pipes_(rule.bits),
          anchors_(anchorsOf(pipes_, termsInside(level.block))),
          low_(micro.begin(), micro.end()) {
        for (unsigned s = 0; s < sampleBits_; ++s) {
            if (samplesFirst_)
                low_.insert(low_.begin() + size_ + s, term(Axis::Sample, s));
            else
                extra_.push_back(term(Axis::Sample, s));
        }
        // Samples push the last bits of the 8x8 pixel tile out of the first 256 bytes.
        for (size_t i = low_.size(); i-- > kMicroBlockBits;)
            if (low_[i] & kPixelTile) extra_.push_back(low_[i]);
        low_.resize(kMicroBlockBits);
        for (size_t i = 0; i < anchors_.size(); ++i)
            if (!anchors_[i]) starved_.push_back(i);
    }

    Equation build() {
        if (level_.block.depth > 1) {
            fillVolume();
        } else {
            if (rule_.generation == Generation::Gfx10)
                rule_.pipeBits == 3 ? fillGfx10EightPipes() : fillGfx10();
            else
                sampleBits_&& rule_.generation == Generation::Gfx11 ? fillGfx11Samples() : fillWithPackers();
            addSlices();
        }
        Equation bits = low_;
        bits.insert(bits.end(), pipes_.begin(), pipes_.begin() + rule_.pipeBits);
        bits.insert(bits.end(), high_.begin(), high_.end());
        bits.insert(bits.end(), pipes_.begin() + rule_.pipeBits, pipes_.end());
        return bits;
    }

private:
    // The block's coordinate bits that have no place yet.
    Terms spare() const {
        return termsInside(level_.block) & ~(allTerms(low_) | allTerms(anchors_) | allTerms(extra_) | given_);
    }

    // Gives the first terms of `list` to the starved pipe bits, in the order of `starved_`.
    void feed(Equation& list) {
        while (!starved_.empty() && !list.empty()) {
            pipes_[starved_.front()] ^= list.front();
            given_ |= list.front();
            starved_.erase(starved_.begin());
            list.erase(list.begin());
        }
    }

    // Samples go from the highest down, and those that are left keep their order.
    void feedExtra() {
        if (!samplesFirst_) extra_ = reversed(extra_);
        feed(extra_);
        if (!samplesFirst_) extra_ = reversed(extra_);
    }

    void fillVolume() {
        high_ = parseEquation((rule_.generation == Generation::Gfx10 ? kGfx10VolumeSpares : kVolumeSpares)[size_]);
        feed(high_);
    }

    void fillGfx10() {
        // The first two pipe bits leave either x3 and y4 spare, or y3 and x4. The axis that leads decides.
        const bool widestAt8x = sampleBits_ == 3 && size_ == (samplesFirst_ ? 2 : 4);
        const bool xLeads = widestAt8x || (samplesFirst_ ? level_.block.width > level_.block.height : size_ % 2 == 1);
        const bool keepsX3 = xLeads || (allTerms(low_) & termX(3));
        anchors_[0] = keepsX3 ? termY(3) : termX(3);
        anchors_[1] = keepsX3 && level_.block.width > 16 ? termX(4) : termY(4);
        std::ranges::replace(low_, termY(3), termY(4));
        feedExtra();
        high_ = ascending(spare(), xLeads ? Axis::X : Axis::Y);
        unsigned above = std::max(floorLog2(level_.block.height), 6U);
        for (const Terms bit : extra_) high_.push_back(bit ^ termY(above++));
    }

    // Each pipe bit leaves one of its two terms spare: whichever axis has its turn first.
    void fillGfx10EightPipes() {
        std::ranges::replace(low_, termY(3), termY(4));
        Terms taken = allTerms(low_);
        for (unsigned position = kMicroBlockBits + rule_.pipeBits; position < mode_.blockBits; ++position) {
            for (const Terms pipe : pipes_) taken |= pipe & taken ? pipe : 0;
            const Terms free = axisTerms(position % 2 ? Axis::X : Axis::Y) & ~taken;
            taken |= high_.emplace_back(free & -free);
        }
    }

    // The lowest spare bits are columns. From the top down, each of the others is joined by the next bit above the
    // block on the other axis.
    void fillColumnsAndBanks() {
        high_ = ascending(spare());
        // An even number of bank bits go in pairs: y3 first, then x before y.
        const auto rank = [](Terms bit) { return bit == termY(3) ? 0 : 1 + int(axisOf(bit)); };
        for (size_t i = kColumnBits; high_.size() % 2 == 0 && i < high_.size(); i += 2)
            if (rank(high_[i + 1]) < rank(high_[i])) std::swap(high_[i], high_[i + 1]);
        unsigned x = std::max(floorLog2(level_.block.width), 6U);
        unsigned y = floorLog2(level_.block.height);
        for (size_t i = high_.size(); i-- > kColumnBits;)
            high_[i] ^= axisOf(high_[i]) == Axis::X ? termY(y++) : termX(x++);
    }

    void fillWithPackers() {
        feedExtra();
        Equation ofPixelTile = reversed(ascending(spare() & kPixelTile));
        feed(ofPixelTile);
        if (extra_.empty()) return fillColumnsAndBanks();
        high_ = ascending(spare());
        // The extra bits are joined by bits above the block, x and y in turn; x6^y6 is a pipe bit already.
        unsigned x = std::max(floorLog2(level_.block.width), 6U);
        unsigned y = std::max(floorLog2(level_.block.height), x == 6 ? 7U : 6U);
        bool onX = true;
        const auto nextAbove = [&] { return std::exchange(onX, !onX) ? termX(x++) : termY(y++); };
        for (const Terms bit : extra_) high_.push_back(bit ^ nextAbove());
        high_.back() ^= nextAbove();
    }

    void fillGfx11Samples() {
        extra_.clear();
        Equation food = ascending(spare() & kPixelTile);
        if (size_ <= 2) {
            // The true pipe bits from the top down, then the block's top bit.
            const bool topStarved = !anchors_.back();
            std::reverse(starved_.begin(), starved_.end() - topStarved);
        } else {
            // The lowest spare bits, the highest of them to the pipe bit that lost the highest anchor.
            const Equation wanted = anchorsOf(pipes_, ~Terms{0});
            std::ranges::sort(starved_, std::greater(),
                              [&](size_t pipe) { return std::pair(bitOf(wanted[pipe]), axisOf(wanted[pipe])); });
            food.resize(starved_.size());
        }
        food = reversed(food);
        feed(food);
        const auto* shape =
            std::ranges::find(kCrowdedBlocks, level_.block.width * level_.block.height, &CrowdedBlock::pixels);
        if (mode_.blockBits == 16 || shape == std::end(kCrowdedBlocks)) return fillColumnsAndBanks();
        Equation banks = parseEquation(shape->banks);
        high_ = ascending(spare() & ~allTerms(banks));
        if (high_.size() > kColumnBits) {
            const auto leftOver = std::ranges::find(high_, Axis::Y, axisOf);
            banks[1] ^= *leftOver;
            high_.erase(leftOver);
        }
        if (shape->columnsFromTop) high_ = reversed(high_);
        high_.insert(high_.end(), banks.begin(), banks.end());
    }

    // Slices go first to the pipe bits that 4-byte elements in 64 KB do not starve, so that those of 1 to 4 bytes
    // agree. From GFX10.3 on, depth goes further, and makes all its sample counts agree with eight.
    void addSlices() {
        const bool packers = rule_.generation != Generation::Gfx10;
        const bool likeDepth = packers && samplesFirst_ && size_ <= 2;
        const unsigned area = 14 - (likeDepth ? 3 : sampleBits_);
        const Equation common = anchorsOf(rule_.bits, termsInside({1U << area / 2, 1U << (area + 1) / 2, 1}));
        unsigned slice = 0;
        for (const bool inCommon : {true, false}) {
            if (likeDepth && !inCommon) break;
            for (size_t pipe = pipes_.size(); pipe-- > size_t(packers);)
                if (anchors_[pipe] && (common[pipe] != 0) == inCommon) pipes_[pipe] ^= term(Axis::Z, slice++);
        }
    }

    const PipeRule& rule_;
    const SwizzleMode& mode_;
    const Level& level_;
    const unsigned size_;
    const unsigned sampleBits_;
    const bool samplesFirst_;
    Equation pipes_;
    Equation anchors_;
    Equation low_;    // The first 256 bytes.
    Equation high_;   // Between the pipe bits and the top.
    Equation extra_;  // What multisampling adds above the first 256 bytes: samples, or the bits that they pushed out.
    std::vector<size_t> starved_;
    Terms given_ = 0;
};

}  // namespace

Equation pipeAlignedEquation(const Chip& chip, const SwizzleMode& mode, const Level& level,
                             std::span<const Terms> micro) {
    const std::optional<PipeRule> rule = ruleOf(chip);
    const bool known = rule && level.pipe.first == kMicroBlockBits && (level.samples == 1 || rule->knowsSamples) &&
                       (mode.blockBits == 16 || rule->bits.size() == 6) &&
                       (level.block.depth == 1 || rule->bits.size() > (chip.generation == Generation::Gfx10 ? 3U : 2U));
    if (!known)
        throw std::runtime_error(fmt::format("{} is not known for this kind of surface with GB_ADDR_CONFIG {:#x} on {}",
                                             level.mode, chip.addressing.gbAddrConfig,
                                             generationName(chip.generation)));
    if (mode.order == Order::Z && level.bytesPerElement > (level.samples > 1 ? 4U : 8U))
        throw std::runtime_error(fmt::format("{} is for depth and stencil, not for {} sample{} of {} bytes", level.mode,
                                             level.samples, level.samples > 1 ? "s" : "", level.bytesPerElement));
    return Builder(*rule, mode, level, micro).build();
}

}  // namespace gpuscope::decode
