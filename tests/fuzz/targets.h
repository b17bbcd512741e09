// The fuzz targets: each gives one kind of untrusted input to its parser, and the result to what reads that.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/gpu_memory.h"

namespace gpuscope::test {

struct FuzzTarget {
    std::string_view name;
    void (*read)(std::string_view input);

    // std::runtime_error is the proper answer to bad input, and ends here. Anything else that is thrown is a finding.
    void run(std::string_view input) const;
};

std::span<const FuzzTarget> fuzzTargets();

void readCallChunk(std::string_view input);
// The first byte of these picks the chip, and the second is a set of choices.
void readPackets(std::string_view input);
void readDescriptors(std::string_view input);
void readIsa(std::string_view input);
// These take a file as it is.
void readNir(std::string_view input);
void readHexDump(std::string_view input);
void readBinary(std::string_view input);

// Throws std::logic_error.
void require(bool holds, const char* promise);

// Also the GPU's memory: an address is an offset in the words, by its low 16 bits.
struct ChipInput : decode::GpuMemory {
    explicit ChipInput(std::string_view input);
    size_t read(decode::GpuAddress address, std::span<std::byte> out) const override;

    decode::Chip chip;
    uint8_t choices = 0;
    std::vector<uint32_t> words;
};

}  // namespace gpuscope::test
