// What radeonsi and r600 print about the shaders that they compile, split into listings and the NIR behind each.
#pragma once

#include "decode/isa/program.h"
#include "decode/nir/nir.h"

namespace gpuscope::decode {

struct PrintedInstruction {
    uint32_t offset = 0;  // Bytes. radeonsi prints none, so there it counts the instructions before.
    std::vector<uint32_t> words;
    std::string text;
};

// "prolog", "previous stage", "main" or "epilog".
struct PrintedPart {
    std::string name;
    uint32_t firstInstruction = 0;
};

// One variant of a shader, as machine code.
struct PrintedListing {
    std::string title;  // "Pixel Shader", "Vertex Shader as LS"; r600 prints none.
    std::string sourceHash;
    bool isVliw = false;
    bool isMonolithic = false;  // Compiled whole for this state, and not put together from parts.
    // With no disassembler for GFX6 and GFX7, ACO prints its own form. Instructions then have a text and no words.
    bool hasEncodings = true;
    std::vector<PrintedPart> parts;
    std::vector<PrintedInstruction> instructions;
    std::map<std::string, uint32_t> statistics;  // By the driver's names: "VGPRS", "Max Waves"; "gprs", "nstack".
    uint32_t logLine = 0;
    std::vector<uint32_t> damagedLines;  // They start like an instruction, and have no encoding.

    // With branch distances, which radeonsi prints as zero, restored from its labels.
    std::vector<uint32_t> words() const;
    // 32 where it names half of EXEC or VCC as a mask. The code alone does not tell.
    uint32_t waveSize() const;
    std::optional<uint32_t> statistic(const std::string& name) const;
};

struct PrintedNir {
    NirShader shader;
    bool isHandedOver = false;  // As the state tracker gave it to the driver; else as finally compiled.
    bool isForOneVariant = false;
};

struct DriverLog {
    std::vector<PrintedNir> nir;  // Both in the order of the log.
    std::vector<PrintedListing> listings;
};

DriverLog parseDriverLog(std::string_view text);

// For each of the program's instructions, the printed one that it is, or kNoInstruction for padding. Nothing when the
// listing is of other code. What the driver fills in at upload is ignored. Without encodings, only the bounds of its
// parts are right.
std::optional<std::vector<uint32_t>> matchListing(const PrintedListing& listing, const Program& program);

// Indexes in DriverLog::nir.
struct NirPairing {
    std::optional<size_t> handedOver;
    std::optional<size_t> compiled;
    bool isCertain = true;  // False when other NIR fits as well, and the latest was taken.
};

// Sets isForOneVariant, as the last step of parseDriverLog.
void markVariantNir(DriverLog& log);

// One source can be linked into several programs, and a listing does not say which it belongs to. `programName`, such
// as "GLSL3", prefers that program's NIR.
NirPairing findNir(const DriverLog& log, const PrintedListing& listing, std::string_view programName = {});

// Empty when it has no NIR.
std::string_view programNameOf(const DriverLog& log, const NirPairing& pairing);
// False for the shaders that the driver makes for itself.
bool isFromSource(const NirShader& shader);
bool haveSameCode(const NirShader& a, const NirShader& b);

// The stage that a merged shader runs first, given the NIR of the one that it runs second.
NirPairing findPreviousStageNir(const DriverLog& log, const NirPairing& second, std::string_view stage);

}  // namespace gpuscope::decode
