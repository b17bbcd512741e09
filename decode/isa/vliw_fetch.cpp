// Fetch clauses: vertex, texture, memory-read and GDS instructions of four words each.
#include <fmt/core.h>

#include "decode/isa/vliw_line.h"

namespace gpuscope::decode {
namespace {

void addIndexMode(VliwLine& line, std::string_view name, unsigned first) {
    if (const uint32_t mode = line.field(first, 2); mode != 0 && line.isEvergreen()) line.number(name, mode - 1);
}

void addDestination(VliwLine& line) { line.swizzled(line.field(32, 7), line.field(39, 1), 41, 4, true); }

void addAddress(VliwLine& line) {
    const uint32_t selector = line.field(24, 2);
    line.swizzled(line.field(16, 7), line.field(23, 1), std::span(&selector, 1), false);
}

void addFormat(VliwLine& line) {
    constexpr const char* kNumbers[] = {"norm", "int", "scaled", "?"};
    line.number("format", line.field(54, 6));
    line.append(fmt::format("{}{}", line.field(62, 1) ? 's' : 'u', kNumbers[line.field(60, 2)]));
}

void decodeVertexFetch(VliwLine& line, uint32_t number) {
    constexpr const char* kIndexes[] = {"per_vertex", "per_instance", "no_index_offset", "?"};
    if (!line.begin(VliwTable::Fetch, number, "VTX")) return;
    number == 1 ? line.operand(fmt::format("semantic{}", line.field(32, 8))) : addDestination(line);
    addAddress(line);
    line.number("resource", line.field(8, 8));
    addIndexMode(line, "resource_index", 85);
    line.numberUnlessZero("offset", line.field(64, 16));
    line.append(kIndexes[line.field(5, 2)]);
    line.field(53, 1) ? line.append("resource_format") : addFormat(line);
    if (line.generation() != Generation::Cayman) line.number("mega_fetch", line.field(26, 6) + 1);
    line.numberUnlessZero("endian_swap", line.field(80, 2));
    line.flag("no_stride", 82);
}

void decodeTextureFetch(VliwLine& line, uint32_t number) {
    if (!line.begin(VliwTable::Fetch, number, "TEX")) return;
    addDestination(line);
    line.swizzled(line.field(16, 7), line.field(23, 1), 84, 4, false);
    line.number("resource", line.field(8, 8));
    addIndexMode(line, "resource_index", 25);
    line.number("sampler", line.field(79, 5));
    addIndexMode(line, "sampler_index", 27);
    std::string unnormalised;
    for (unsigned i = 0; i < 4; ++i) unnormalised.append(!line.field(60 + i, 1), "xyzw"[i]);
    if (!unnormalised.empty()) line.append("unnormalized:" + unnormalised);
    for (unsigned i = 0; i < 3; ++i)
        line.numberUnlessZero(fmt::format("offset_{}", "xyz"[i]), signedBits(line.field(64 + 5 * i, 5), 0, 5));
    line.numberUnlessZero("lod_bias", signedBits(line.field(53, 7), 0, 7));
    if (line.isEvergreen()) line.numberUnlessZero("modifier", line.field(5, 2));
    line.flag("whole_quad", 7);
}

void decodeMemory(VliwLine& line) {
    constexpr uint32_t kGds = 4;
    const uint32_t operation = line.field(8, 3);
    if (operation == kGds) {
        const VliwOpcode* opcode = line.begin(VliwTable::Gds, line.field(41, 6), "GDS");
        if (!opcode) return;
        if (opcode->name.ends_with("_RET")) line.swizzled(line.field(32, 7), line.field(39, 1), 64, 4, true);
        line.swizzled(line.field(11, 7), line.field(18, 1), 20, 3, false);
        line.number("uav", line.field(58, 4));
        addIndexMode(line, "uav_index", 56);
        return line.flag("alloc_consume", 62);
    }
    const VliwOpcode* opcode = line.begin(VliwTable::MemoryRead, operation, operation > kGds ? "GDS" : "MEM_RD");
    if (!opcode) return;
    if (operation > kGds) return line.swizzled(line.field(11, 7), line.field(18, 1), 20, 3, false);
    addDestination(line);
    if (line.field(12, 1)) addAddress(line);
    line.number("base", line.field(64, 13));
    line.number("size", line.field(84, 12));
    line.flag("uncached", 11);
}

}  // namespace

void decodeFetchClause(Program& program, size_t begin, size_t end) {
    constexpr uint32_t kMemory = 2;
    constexpr uint32_t kBufferInfo = 14;
    for (size_t at = begin; at < end; at += 4) {
        VliwLine line(program, at, 4);
        const uint32_t number = line.field(0, 5);
        if (number == kMemory) {
            decodeMemory(line);
        } else if (number < kMemory || (number == kBufferInfo && line.isEvergreen())) {
            decodeVertexFetch(line, number);
        } else {
            decodeTextureFetch(line, number);
        }
        program.instructions.push_back(std::move(line.instruction));
    }
}

}  // namespace gpuscope::decode
