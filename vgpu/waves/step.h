// An instruction made ready to run: the function that gives its meaning, and its operands with nothing left to parse.
#pragma once

#include <bit>

#include "decode/chips/chip.h"
#include "vgpu/waves/wave.h"

namespace gpuscope::vgpu {

// The upper words of the flat addresses that mean LDS and scratch memory, as Linux's gmc_v9_0.c sets them.
constexpr uint32_t kLdsAperture = 0x20000000, kScratchAperture = 0x10000000;

// The bits of a register that SDWA or op_sel picks.
struct Selection {
    uint8_t shift = 0;
    uint8_t bits = 32;
    bool signExtends = false;
    bool preserves = false;  // A destination keeps its other bits.
};

struct Place {
    enum class Kind : uint8_t { None, Constant, Scalar, Vector };

    Kind kind = Kind::None;
    uint8_t count = 1;
    uint16_t index = 0;
    Selection selection;
    bool modified = false;  // Whether the selection or any of the next three does something.
    bool widensHalf = false;
    uint32_t clearedSign = 0;
    uint32_t flippedSign = 0;
    uint64_t constant = 0;
};

struct Step;
using Meaning = void (*)(Wave&, const Step&);
using AtomicUpdate = uint64_t (*)(uint64_t old, uint64_t data, uint64_t other);

struct MemoryAccess {
    AtomicUpdate update = nullptr;
    int32_t offset = 0;
    int32_t secondOffset = 0;  // ds_read2 and ds_write2.
    uint8_t bytes = 0;
    Selection part;  // Where in a register a byte or short goes.
    bool isSigned = false;
    bool stores = false;
    bool isPair = false;
    bool hasIndex = false;
    bool hasOffset = false;
    bool hasAddress = false;
    // Of an access with a format: the channels that move, MTBUF's own DFMT and NFMT, and the rest of what it says.
    uint8_t channels = 0;
    uint8_t format = 0;
    uint16_t traits = 0;
};

struct Step {
    Meaning run = nullptr;
    Place result;
    Place flags;  // The mask that a comparison or a carry writes.
    std::array<Place, 3> sources;
    Place data;  // What is stored, and for some atomics a second value.
    Place otherData;
    MemoryAccess access;
    float outputScale = 1;
    bool clamps = false;
    bool writesExec = false;
    bool isVectorAlu = false;
    decode::Generation generation{};
    uint64_t address = 0;
    uint64_t next = 0;
};

// What a translator is given.
struct Decoded {
    const decode::Instruction& instruction;
    std::string_view name;
    std::span<const uint32_t> words;
    std::vector<decode::Operand> operands;  // Without the implicit ones.

    bool has(std::string_view modifier) const { return instruction.modifier(modifier).has_value(); }
    // Constants depend on what they are read as: `bits` wide, and as a float or not.
    Place place(size_t operand, unsigned bits = 32, bool isFloat = false) const;
};

// Each appends the steps of one instruction, made from `step`, or returns false for one that is not implemented.
bool translateScalar(const Decoded& decoded, Step step, std::vector<Step>& steps);
bool translateVector(const Decoded& decoded, Step step, std::vector<Step>& steps);
bool translateMemory(const Decoded& decoded, Step step, std::vector<Step>& steps);
bool translateExchange(const Decoded& decoded, Step step, std::vector<Step>& steps);
bool translateTexels(const Decoded& decoded, Step step, std::vector<Step>& steps);
bool translateGraphics(const Decoded& decoded, Step step, std::vector<Step>& steps);
// Here `step` is the whole operation but for its DPP.
bool appendWithDpp(const Decoded& decoded, Step step, std::vector<Step>& steps);

inline uint64_t scalarValue(const Wave& wave, const Place& place) {
    if (place.kind != Place::Kind::Scalar) return place.constant;
    return place.count > 1 ? wave.pair(place.index) : wave.sgprs[place.index];
}

inline void setScalar(Wave& wave, const Place& place, uint64_t value) {
    if (place.kind != Place::Kind::Scalar) return;
    if (place.count > 1) return wave.setPair(place.index, value);
    wave.sgprs[place.index] = uint32_t(value);
}

// Adds to the number of a VGPR. Past the last, hardware reads v0 and writes nothing.
inline void moveRelative(Place& place, uint32_t distance, bool isWritten) {
    if (place.kind != Place::Kind::Vector) return;
    const uint32_t index = place.index + distance;
    place.index = uint16_t(index < kVgprCount ? index : isWritten ? kSpareVgpr : 0);
}

}  // namespace gpuscope::vgpu
