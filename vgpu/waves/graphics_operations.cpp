// Exports and interpolation, from the chapters on EXP and VINTRP in AMD's ISA manuals.
#include <cmath>

#include "decode/isa/bits.h"
#include "vgpu/waves/graphics_ports.h"
#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;

GraphicsPorts& portsOf(const Wave& wave) {
    if (!wave.graphics) throw std::runtime_error("a kernel ran an instruction that only a draw's shaders may");
    return *wave.graphics;
}

// The first source holds the instruction's two words.
void runExport(Wave& wave, const Step& step) {
    GraphicsPorts& ports = portsOf(wave);
    const auto control = uint32_t(step.sources[0].constant), registers = uint32_t(step.sources[0].constant >> 32);
    const uint32_t target = bits(control, 4, 6), bitsPerWord = 1 + bits(control, 10, 1);
    for (uint32_t word = 0; word < 4 / bitsPerWord; ++word) {
        if (bits(control, word * bitsPerWord, bitsPerWord))
            ports.exports[target][word] = wave.vgprs[bits(registers, 8 * word, 8)];
    }
    if (bits(control, 0, 4)) ports.exported |= uint64_t{1} << target;
    if (bits(control, 12, 1)) ports.alive = wave.exec();
}

void interpolate(Wave& wave, const Step& step) {
    constexpr uint32_t kFirstStep = 0, kMove = 2;
    const auto word = uint32_t(step.sources[0].constant);
    const uint32_t source = bits(word, 0, 8), operation = bits(word, 16, 2);
    const GraphicsPorts::Interpolant& plane = portsOf(wave).attributes[bits(word, 10, 6)][bits(word, 8, 2)];
    WideLanes out;
    if (operation == kMove) out.low.fill(plane[std::min(source, 2U)]);
    for (unsigned lane = 0; operation != kMove && lane < kLanes; ++lane) {
        const uint32_t base = operation == kFirstStep ? plane[2] : wave.vgprs[step.result.index][lane];
        const double change =
            double{std::bit_cast<float>(plane[operation])} * std::bit_cast<float>(wave.vgprs[source][lane]);
        out.low[lane] = std::bit_cast<uint32_t>(float(change + std::bit_cast<float>(base)));
    }
    storeLanes(wave, step.result, 32, out);
}

}  // namespace

bool translateGraphics(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    const bool exports = decoded.name == "exp";
    if (!exports && decoded.instruction.encoding != "VINTRP") return false;
    step.run = exports ? runExport : interpolate;
    step.sources[0].constant = decoded.words[0] | uint64_t{exports ? decoded.words[1] : 0} << 32;
    if (!exports) step.result = decoded.place(0);
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
