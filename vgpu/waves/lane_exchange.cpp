// DPP, ds_swizzle and the permutes, by which a value goes from one lane to another.
#include "decode/isa/bits.h"
#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;
using decode::sgpr::kExec;

constexpr int kNoLane = -1;
constexpr uint16_t kSavedExec = decode::sgpr::kCount + kSpareRegisters - 2;

int inQuad(int lane, uint32_t selectors) { return (lane & ~3) | int(bits(selectors, lane % 4 * 2, 2)); }

// The table of DPP_CTRL. A row is 16 lanes.
int dppSource(int lane, uint32_t control) {
    const int row = lane & ~15, column = lane % 16, distance = int(control % 16);
    if (control < 0x100) return inQuad(lane, control);
    if (control < 0x110) return column + distance < 16 ? lane + distance : kNoLane;
    if (control < 0x120) return column >= distance ? lane - distance : kNoLane;
    if (control < 0x130) return row | ((column - distance) & 15);
    switch (control) {
    case 0x130: return lane < 63 ? lane + 1 : kNoLane;
    case 0x134: return (lane + 1) % 64;
    case 0x138: return lane > 0 ? lane - 1 : kNoLane;
    case 0x13c: return (lane + 63) % 64;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row > 0 ? row - 1 : kNoLane;
    case 0x143: return lane >= 32 ? 31 : kNoLane;
    default: throw std::runtime_error("DPP_CTRL has a reserved value");
    }
}

// Gathers the first source into the spare register, and switches off the lanes that are not to be written.
void beginDpp(Wave& wave, const Step& step) {
    const auto word = uint32_t(step.sources[1].constant);
    const uint64_t exec = wave.exec();
    uint64_t written = 0;
    for (int lane = 0; lane < int{kLanes}; ++lane) {
        const int from = dppSource(lane, bits(word, 8, 9));
        const bool isValid = from != kNoLane && exec >> from & 1;
        wave.vgprs[kSpareVgpr][lane] = isValid ? wave.vgprs[step.sources[0].index][from] : 0;
        const bool isEnabled = bits(word, 28 + lane / 16, 1) && bits(word, 24 + lane / 4 % 4, 1);
        written |= uint64_t{isEnabled && (isValid || bits(word, 19, 1))} << lane;
    }
    wave.setPair(kSavedExec, exec);
    wave.setPair(kExec, exec & written);
}

// A lane that is switched off reads as zero.
template <class SourceOf>
void exchange(Wave& wave, const Step& step, const Place& data, SourceOf sourceOf) {
    WideLanes out;
    for (int lane = 0; lane < int{kLanes}; ++lane) {
        const unsigned from = sourceOf(lane);
        out.low[lane] = wave.exec() >> from & 1 ? wave.vgprs[data.index][from] : 0;
    }
    storeLanes(wave, step.result, 32, out);
}

void swizzle(Wave& wave, const Step& step) {
    const auto pattern = uint32_t(step.access.offset);
    exchange(wave, step, step.sources[0], [&](int lane) -> unsigned {
        if (pattern & 0x8000) return inQuad(lane, pattern);
        return (lane & 32) | (((lane & bits(pattern, 0, 5)) | bits(pattern, 5, 5)) ^ bits(pattern, 10, 5));
    });
}

void permuteBackward(Wave& wave, const Step& step) {
    const Lanes& addresses = wave.vgprs[step.sources[0].index];
    exchange(wave, step, step.sources[1],
             [&](int lane) { return (addresses[lane] + step.access.offset) / 4 % kLanes; });
}

// Of several lanes that write to one, the last wins.
void permuteForward(Wave& wave, const Step& step) {
    const Lanes &addresses = wave.vgprs[step.sources[0].index], &data = wave.vgprs[step.sources[1].index];
    WideLanes out{};
    forLanes(wave.exec(),
             [&](unsigned lane) { out.low[(addresses[lane] + step.access.offset) / 4 % kLanes] = data[lane]; });
    storeLanes(wave, step.result, 32, out);
}

}  // namespace

bool appendWithDpp(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    if (step.writesExec) return false;
    Step around{.run = beginDpp, .sources = {step.sources[0], {.constant = decoded.words[1]}}, .address = step.address};
    steps.push_back(around);
    step.sources[0].index = kSpareVgpr;
    steps.push_back(step);
    around.run = [](Wave& wave, const Step&) { wave.setPair(kExec, wave.pair(kSavedExec)); };
    steps.push_back(around);
    return true;
}

bool translateExchange(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    constexpr int32_t kFirstRotation = 0xc000;  // From here on, Gfx9 has its rotate and FFT patterns.
    step.access.offset = int32_t(bits(decoded.words[0], 0, 16));
    if (decoded.name == "ds_swizzle_b32" && step.access.offset < kFirstRotation) step.run = swizzle;
    if (decoded.name == "ds_bpermute_b32") step.run = permuteBackward;
    if (decoded.name == "ds_permute_b32") step.run = permuteForward;
    if (!step.run) return false;
    step.result = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2)};
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
