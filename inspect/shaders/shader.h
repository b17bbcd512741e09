// One piece of machine code, with all that is known of where it came from: a capture, a compiler or a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/analysis/resource_uses.h"
#include "decode/binary/code_object.h"
#include "decode/nir/driver_log.h"

namespace gpuscope::inspect {

struct SourceFile {
    std::string name;  // A path; in a capture, the stage or "program".
    std::string language;
    std::string text;  // Empty when it is not to be had.
};

// One stage of the API's pipeline. From gfx9 on, a shader may run two.
struct ShaderStage {
    std::string name;                             // As NIR names it: "vertex", "tess_ctrl".
    std::optional<decode::NirShader> handedOver;  // As the driver got it.
    std::optional<decode::NirShader> compiled;    // As its back end got it, for this variant.
    bool nirIsCertain = true;                     // False when the NIR of another program fits the code as well.
    uint32_t begin = 0;                           // The instructions that it became.
    uint32_t end = 0;
};

struct Shader {
    std::string name;    // The kernel's, or its stages': "fragment", "vertex+geometry".
    std::string origin;  // "blur.cl", "event 12".
    decode::Chip chip{};
    std::string compiler;
    decode::Program program;
    std::vector<decode::PrintedPart> parts;        // Prolog, main, epilog, where the driver printed them.
    std::optional<decode::Allocation> allocation;  // Nothing for raw code.
    std::optional<decode::Spills> spills;
    std::map<std::string, uint32_t> printedStatistics;  // The driver's own figures, by its names.

    std::vector<ShaderStage> stages;
    std::vector<SourceFile> sources;
    std::vector<decode::SourceRow> sourceRows;  // `file` is an index in `sources`. OpenCL only.
    std::string llvmIr;                         // OpenCL has this in place of NIR.
    decode::KernelArguments arguments;

    // Only in a capture.
    std::string hardwareStage;  // "PS".
    std::optional<decode::GpuAddress> address;
    decode::ResourceUses resources;
    std::optional<uint64_t> launchItems;

    std::vector<std::string> notes;  // What is missing or assumed, and why.

    // Null where the instruction belongs to no line.
    const decode::SourceRow* sourceOf(uint32_t instruction) const;
};

// `llvmIr` is the whole module's, or empty.
void addKernelFacts(Shader& shader, const decode::CodeObject& object, const decode::Kernel& kernel,
                    std::string_view llvmIr);

// Adds the parts, figures and NIR that the driver printed for the shader's code. `matches` is from matchListing.
// `previousStage` names the stage that a merged shader runs first.
void addPrintedFacts(Shader& shader, const decode::DriverLog& log, const decode::PrintedListing& listing,
                     std::span<const uint32_t> matches, const decode::NirPairing& pairing,
                     std::string_view previousStage);

Shader shaderOfListing(const decode::Chip& chip, const decode::DriverLog& log, const decode::PrintedListing& listing,
                       std::optional<uint32_t> waveSize = {});

}  // namespace gpuscope::inspect
