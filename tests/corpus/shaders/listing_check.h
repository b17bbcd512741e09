// Holds our decoders and analyses against what a compiler printed about the same code.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "decode/analysis/occupancy.h"
#include "decode/nir/driver_log.h"

namespace gpuscope::test {

class ListingCheck {
public:
    explicit ListingCheck(const decode::Chip& chip) : chip_(chip) {}

    // Code that was checked before is passed over.
    void checkLog(std::string_view text, const std::string& origin);
    // Compiles OpenCL C with clang, which lists its GCN code as Mesa's LLVM does. Returns false if it does not compile.
    bool checkOpenCl(const std::string& path);
    // Gfx6 and gfx7: gives all that was decoded to llvm-mc.
    void checkReassembly();

    size_t shaders = 0;
    size_t instructions = 0;
    size_t reassembled = 0;
    size_t nirLines = 0;
    size_t equalOccupancy = 0;
    std::map<std::string, size_t> explained;  // Differences, by their cause.
    std::vector<std::string> failures;

private:
    void checkInstructions(const decode::PrintedListing& listing, const decode::Program& program,
                           const std::string& origin);
    void checkRegisters(const decode::Program& program, const decode::Allocation& allocation,
                        const std::string& origin);
    void checkOccupancy(const decode::PrintedListing& listing, const decode::NirShader* nir,
                        const decode::Allocation& allocation, const std::string& origin);

    const decode::Chip& chip_;
    std::set<std::vector<uint32_t>> seen_;
    std::map<std::string, std::vector<uint32_t>> toAssemble_;
};

// llvm-mc's encoding of each line; empty for one that it refuses.
std::vector<std::vector<uint32_t>> assemble(const decode::Chip& chip, const std::vector<std::string>& lines,
                                            uint32_t waveSize = 64);

// A whole program, with labels.
decode::Program assembleProgram(const decode::Chip& chip, const std::string& text, uint32_t waveSize = 64);

// What the driver prints while a program runs on a virtual chip.
std::string driverLogOf(const decode::Chip& chip, const std::vector<std::string>& command,
                        const std::vector<std::string>& environment = {});

}  // namespace gpuscope::test
