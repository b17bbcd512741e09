// Accesses with a format: MIMG, MTBUF and the format instructions of MUBUF. A step's sources are the address, the
// resource and then the sampler or the scalar offset.
#include <algorithm>

#include "decode/isa/bits.h"
#include "decode/texel/numbers.h"
#include "decode/text.h"
#include "vgpu/images/sampling.h"
#include "vgpu/waves/atomics.h"
#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;
using decode::bits;
using decode::Generation;

// MemoryAccess::traits.
enum Trait : uint16_t {
    HasOffsets = 1 << 0,
    HasBias = 1 << 1,
    Compares = 1 << 2,
    HasGradients = 1 << 3,
    HasLevel = 1 << 4,
    HasClamp = 1 << 5,
    IsLevelZero = 1 << 6,
    HasLayer = 1 << 7,
    IsUnnormalised = 1 << 8,
    HasShortResource = 1 << 9,
    HasHalfAddresses = 1 << 10,
    HasHalfData = 1 << 11,
    ReportsResidency = 1 << 12,
};

constexpr std::pair<std::string_view, Trait> kNameParts[] = {
    {"o", HasOffsets}, {"b", HasBias},    {"c", Compares},  {"d", HasGradients}, {"cd", HasGradients},
    {"l", HasLevel},   {"mip", HasLevel}, {"cl", HasClamp}, {"lz", IsLevelZero}, {"d16", HasHalfData},
};

constexpr decode::TexelField kHalf{.bits = 16, .number = decode::TexelNumber::Float};

using Values = std::array<Channels, kLanes>;

bool has(const Step& step, Trait trait) { return step.access.traits & trait; }

// The channels that move fill consecutive registers; from Gfx9 on, two of 16 bits share one. Returns the next register.
template <class Visit>
size_t forChannels(const Step& step, uint32_t channels, Visit visit) {
    const uint32_t width = has(step, HasHalfData) && step.generation >= Generation::Gfx9 ? 16 : 32;
    uint32_t bit = step.access.part.shift;
    for (size_t channel = 0; channel < 4; ++channel) {
        if (!bits(channels, channel, 1)) continue;
        visit(channel, step.data.index + bit / 32, bit % 32, ~0U >> (32 - width));
        bit += width;
    }
    return step.data.index + (bit + 31) / 32;
}

void deliver(Wave& wave, const Step& step, uint32_t channels, bool isInteger, const Values& values) {
    const size_t next = forChannels(step, channels, [&](size_t channel, size_t index, uint32_t shift, uint32_t mask) {
        forLanes(wave.exec(), [&](unsigned lane) {
            uint32_t value = values[lane][channel];
            if (has(step, HasHalfData))
                value = isInteger ? uint16_t(value) : bitsOf(kHalf, std::bit_cast<float>(value));
            uint32_t& target = wave.vgprs[index][lane];
            target = (target & ~(mask << shift)) | value << shift;
        });
    });
    // What is not resident is a page fault here.
    if (has(step, ReportsResidency)) blend(wave.exec(), wave.vgprs[next], Lanes{});
}

// The channels that are left out are zero.
Channels storedBy(const Wave& wave, const Step& step, const TexelCodec& codec, unsigned lane) {
    Channels registers{};
    forChannels(step, step.access.channels, [&](size_t channel, size_t index, uint32_t shift, uint32_t) {
        uint32_t& value = registers[channel] = wave.vgprs[index][lane] >> shift;
        if (!has(step, HasHalfData)) return;
        const bool isSigned = codec.format().fields[0].number == decode::TexelNumber::Sint;
        value = !codec.isInteger() ? std::bit_cast<uint32_t>(float(numberOf(kHalf, uint16_t(value))))
                : isSigned         ? uint32_t(int16_t(value))
                                   : uint16_t(value);
    });
    return registers;
}

using Pixels = std::array<decode::Texel, kLanes>;

// Loads or stores the elements of an access that is located.
void moveTexels(Wave& wave, const Step& step, const TexelCodec& codec, const Access& access, const Pixels* pixels) {
    LanePointers pointers;
    reach(wave, step, access, pointers);
    if (step.access.stores) {
        forLanes(access.lanes, [&](unsigned lane) {
            decode::putElement(pointers[lane], codec.pack(storedBy(wave, step, codec, lane)), access.bytes);
        });
        return;
    }
    Values values;
    forLanes(wave.exec(), [&](unsigned lane) {
        const decode::Texel pixel = pixels ? (*pixels)[lane] : decode::Texel{};
        values[lane] = codec.load(access.lanes >> lane & 1 ? pointers[lane] : nullptr, pixel.x, pixel.y);
    });
    deliver(wave, step, step.access.channels, codec.isInteger(), values);
}

template <bool hasOwnFormat>
void moveInBuffer(Wave& wave, const Step& step) {
    constexpr uint32_t kInOrder = 07654;  // DST_SEL.
    const uint32_t format = step.access.format;
    const uint32_t word = hasOwnFormat ? kInOrder | bits(format, 4, 3) << 12 | bits(format, 0, 4) << 15
                                       : bits(wave.sgprs[step.sources[1].index + 3], 0, 19);
    const auto codec = bufferCodecOf(*wave.chip, word);
    Access access;
    prepare(step, access);
    access.bytes = std::max(codec->bytes(), 1U);
    if (!locateBuffer(wave, step, step.access.offset, access) && access.bytes > 4)
        throw std::runtime_error("a wide format in a swizzled buffer is not implemented");
    if (codec->bytes() == 0) access.dropped |= std::exchange(access.lanes, 0);
    moveTexels(wave, step, *codec, access, nullptr);
}

// One lane's address registers, in their order. Those of 16 bits are packed within each group.
class AddressReader {
public:
    AddressReader(const Wave& wave, const Step& step, unsigned lane)
        : registers_(&wave.vgprs[step.sources[0].index]), lane_(lane), isHalf_(has(step, HasHalfAddresses)) {}

    void endGroup() { halves_ += halves_ % 2; }
    uint32_t word() {
        endGroup();
        halves_ += 2;
        return registers_[halves_ / 2 - 1][lane_];
    }
    uint32_t integer() {
        if (!isHalf_) return word();
        const uint32_t half = halves_++;
        return bits(registers_[half / 2][lane_], half % 2 * 16, 16);
    }
    float real() { return isHalf_ ? float(numberOf(kHalf, integer())) : std::bit_cast<float>(word()); }

private:
    const Lanes* registers_;
    unsigned lane_;
    bool isHalf_;
    uint32_t halves_ = 0;
};

std::shared_ptr<const Image> imageIn(const Wave& wave, const Step& step) {
    return imageOf(*wave.chip, {&wave.sgprs[step.sources[1].index], has(step, HasShortResource) ? 4U : 8U});
}

bool hasLayer(const Step& step, const Image& image) {
    return image.axes < 3 && (has(step, HasLayer) || image.isCube());
}

void accessImage(Wave& wave, const Step& step) {
    const auto image = imageIn(wave, step);
    Access access;
    Pixels pixels;
    prepare(step, access);
    if (!step.access.update) access.bytes = image->codec.bytes();
    access.space = MemorySpace::Image;
    access.lanes = 0;
    forLanes(wave.exec(), [&](unsigned lane) {
        AddressReader address(wave, step, lane);
        decode::Texel& pixel = pixels[lane];
        pixel.x = address.integer();
        if (image->axes > 1) pixel.y = address.integer();
        if (image->axes > 2 || hasLayer(step, *image)) pixel.slice = address.integer();
        if (image->axes < 3 && !image->isArray) pixel.slice = 0;
        if (image->isMultisampled) pixel.sample = address.integer();
        if (has(step, HasLevel) && !image->isMultisampled) pixel.level = address.integer();
        const auto found = image->addressOf(pixel);
        access.addresses[lane] = found.value_or(0) & kAddressMask;
        access.lanes |= uint64_t{found.has_value()} << lane;
    });
    access.dropped = wave.exec() & ~access.lanes;
    step.access.update ? updateAtomically(wave, step, access) : moveTexels(wave, step, image->codec, access, &pixels);
}

void describeImage(Wave& wave, const Step& step) {
    const auto image = imageIn(wave, step);
    Values values{};
    forLanes(wave.exec(), [&](unsigned lane) {
        const uint32_t level = AddressReader(wave, step, lane).integer();
        values[lane][3] = image->levels;
        if (level >= image->levels) return;
        const decode::Extent size = image->sizeAt(level);
        values[lane] = {size.width, image->axes == 1 ? size.depth : size.height, size.depth, image->levels};
    });
    deliver(wave, step, step.access.channels, true, values);
}

Lookup lookupOf(const Wave& wave, const Step& step, const Image& image, unsigned lane) {
    AddressReader address(wave, step, lane);
    Lookup lookup;
    const uint32_t offsets = has(step, HasOffsets) ? address.word() : 0;
    for (size_t axis = 0; axis < 3; ++axis) lookup.offset[axis] = decode::signedBits(offsets, 8 * axis, 6);
    if (has(step, HasBias)) lookup.bias = address.real();
    if (has(step, Compares)) lookup.reference = std::bit_cast<float>(address.word());
    for (size_t way = 0; has(step, HasGradients) && way < 2; ++way) {
        address.endGroup();
        for (size_t axis = 0; axis < image.axes; ++axis) lookup.gradients[way][axis] = address.real();
    }
    address.endGroup();
    for (size_t axis = 0; axis < image.axes; ++axis) lookup.at[axis] = address.real();
    if (hasLayer(step, image)) lookup.layer = address.real();
    if (has(step, HasLevel)) lookup.lod = address.real();
    if (has(step, IsLevelZero)) lookup.lod = 0;
    if (has(step, HasClamp)) lookup.minLod = address.real();
    return lookup;
}

// Makes one access of the first texel that each lane reads, one of the second, and so on.
class SampledTexels {
public:
    void startLane(unsigned lane) {
        lane_ = lane;
        count_ = 0;
    }
    void add(uint64_t address, uint32_t size) {
        if (count_ == accesses_.size()) accesses_.push_back({.bytes = size, .space = MemorySpace::Image});
        Access& access = accesses_[count_++];
        access.addresses[lane_] = address & kAddressMask;
        access.lanes |= uint64_t{1} << lane_;
    }
    const std::vector<Access>& accesses() const { return accesses_; }

private:
    std::vector<Access> accesses_;
    unsigned lane_ = 0;
    size_t count_ = 0;
};

enum class Query : uint8_t { Sample, Gather, LevelOfDetail };

template <Query query>
void sampleImage(Wave& wave, const Step& step) {
    const auto image = imageIn(wave, step);
    Sampler sampler = *samplerOf(*wave.chip, {&wave.sgprs[step.sources[2].index], 4});
    sampler.isUnnormalised |= has(step, IsUnnormalised);
    SampledTexels read;
    const Sampling sampling(step.generation, *image, sampler, wave.borderColors, [&](uint64_t address, uint32_t size) {
        if (wave.observer && size == image->codec.bytes()) read.add(address, size);
        return wave.memory.at(address, size);
    });
    Values values;
    for (unsigned first = 0; first < kLanes; first += 4) {
        const uint64_t lanes = wave.exec() & uint64_t{15} << first;
        if (!lanes) continue;
        std::array<Lookup, 4> quad;
        for (unsigned i = 0; i < 4; ++i) quad[i] = lookupOf(wave, step, *image, first + i);
        forLanes(lanes, [&](unsigned lane) {
            Lookup& lookup = quad[lane - first];
            // The lanes of a quad share the gradients at its first pixel.
            if (!lookup.lod && !has(step, HasGradients))
                lookup.gradients = {sampling.distance(quad[0], quad[1]), sampling.distance(quad[0], quad[2])};
            read.startLane(lane);
            values[lane] = query == Query::Sample ? sampling.sample(lookup)
                           : query == Query::Gather
                               ? sampling.gather(lookup, std::countr_zero(step.access.channels) % 4)
                               : sampling.levelOfDetail(lookup);
        });
    }
    for (const Access& access : read.accesses()) wave.observer->accesses(wave, step.address, access);
    const bool isInteger = query != Query::LevelOfDetail && image->codec.isInteger();
    deliver(wave, step, query == Query::Gather ? 15 : step.access.channels, isInteger, values);
}

bool bindImage(const Decoded& decoded, Step& step) {
    MemoryAccess& access = step.access;
    const uint32_t word = decoded.words[0];
    access.channels = uint8_t(bits(word, 8, 4));
    const Trait atBit15 = step.generation >= Generation::Gfx9 ? HasHalfAddresses : HasShortResource;
    for (const auto& [bit, trait] :
         {std::pair{12, IsUnnormalised}, {14, HasLayer}, {15, atBit15}, {16, ReportsResidency}})
        access.traits |= bits(word, bit, 1) * trait;
    if (step.generation >= Generation::Gfx8) access.traits |= bits(decoded.words[1], 31, 1) * HasHalfData;
    step.data = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2), decoded.place(3)};

    const std::string_view name = decoded.name;
    step.run = name == "image_get_resinfo"        ? describeImage
               : name == "image_get_lod"          ? sampleImage<Query::LevelOfDetail>
               : name.starts_with("image_sample") ? sampleImage<Query::Sample>
               : name.starts_with("image_gather") ? sampleImage<Query::Gather>
                                                  : accessImage;
    if (decoded.instruction.opcode->memory != decode::MemoryOperation::Atomic)
        return !containsAny(name, {"_pck", "gather4h", "gather8h"}) && !bits(word, 17, 1);
    access.bytes = uint8_t(std::popcount(access.channels) * (contains(name, "cmpswap") ? 2 : 4));
    access.update = atomicOf(name, access.bytes);
    if (decoded.has("glc")) step.result = step.data;
    step.otherData = step.data;
    step.otherData.index += access.bytes / 4;
    return access.update && (access.bytes == 4 || access.bytes == 8) && !has(step, ReportsResidency);
}

bool bindFormatted(const Decoded& decoded, Step& step) {
    MemoryAccess& access = step.access;
    bindBuffer(decoded, step);
    access.offset = int32_t(bits(decoded.words[0], 0, 12));
    access.format = uint8_t(bits(decoded.words[0], 19, 7));
    access.channels = uint8_t((1U << split(decoded.name, '_').back().size()) - 1);
    if (contains(decoded.name, "_hi_")) access.part.shift = 16;
    access.traits |= bits(decoded.words[1], 23, 1) * ReportsResidency;
    step.run = decoded.name.starts_with("tbuffer") ? moveInBuffer<true> : moveInBuffer<false>;
    return !decoded.has("lds");
}

}  // namespace

bool translateTexels(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    step.access.stores = decoded.instruction.opcode->memory == decode::MemoryOperation::Store;
    for (const std::string_view part : split(decoded.name, '_')) {
        for (const auto& [name, trait] : kNameParts) step.access.traits |= name == part ? trait : 0;
    }
    if (!(decoded.name.starts_with("image_") ? bindImage : bindFormatted)(decoded, step)) return false;
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
