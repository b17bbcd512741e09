#include "inspect/shaders/shader.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

ShaderStage stageOf(const DriverLog& log, const NirPairing& pairing, uint32_t begin, uint32_t end) {
    ShaderStage stage{.name = log.nir[*pairing.compiled].shader.stage,
                      .compiled = log.nir[*pairing.compiled].shader,
                      .nirIsCertain = pairing.isCertain,
                      .begin = begin,
                      .end = end};
    if (pairing.handedOver) stage.handedOver = log.nir[*pairing.handedOver].shader;
    return stage;
}

// The figures of a listing that no launch goes with. Mesa prints neither a group's size nor the interpolants' LDS.
Allocation allocationOf(const Shader& shader, const PrintedListing& listing) {
    const auto figure = [&](const char* name) { return listing.statistic(name).value_or(0); };
    Allocation allocation{shader.program.waveSize, figure(listing.isVliw ? "gprs" : "VGPRS"), figure("SGPRS"),
                          figure("LDS")};
    allocation.scratchBytesPerWave = figure("Scratch");
    const NirShader* nir = shader.stages.empty() ? nullptr : &*shader.stages.back().compiled;
    if (nir && nir->stage == "compute") {
        allocation.groupItems = nir->groupItems().value_or(0);
    } else if (nir && nir->stage == "fragment" && !listing.isVliw) {
        allocation.ldsBytes +=
            kLdsBytesPerInterpolant * uint32_t(text::leadingNumber(nir->property("inputs")).value_or(0));
    } else {
        allocation.ldsLimitsWaves = false;
    }
    return allocation;
}

}  // namespace

const SourceRow* Shader::sourceOf(uint32_t instruction) const {
    const auto next =
        std::ranges::upper_bound(sourceRows, program.instructions[instruction].offset, {}, &SourceRow::offset);
    return next == sourceRows.begin() || next[-1].line == 0 ? nullptr : &next[-1];
}

void addKernelFacts(Shader& shader, const CodeObject& object, const Kernel& kernel, std::string_view llvmIr) {
    shader.name = kernel.name;
    shader.spills = kernel.spills;
    shader.arguments = kernel.arguments;
    shader.sourceRows = kernel.sourceRows;
    shader.llvmIr = functionOfLlvmIr(llvmIr, kernel.name);
    shader.sources.clear();
    for (const std::string& file : object.files) shader.sources.push_back({file, "OpenCL C"});
}

void addPrintedFacts(Shader& shader, const DriverLog& log, const PrintedListing& listing,
                     std::span<const uint32_t> matches, const NirPairing& pairing, std::string_view previousStage) {
    shader.printedStatistics = listing.statistics;
    if (const auto vgprs = listing.statistic("Spilled VGPRs"))
        shader.spills = {*vgprs, listing.statistic("Spilled SGPRs").value_or(0)};
    uint32_t main = 0;
    for (const PrintedPart& part : listing.parts) {
        const auto first = std::ranges::find(matches, part.firstInstruction);
        if (first == matches.end()) continue;
        shader.parts.push_back({part.name, uint32_t(first - matches.begin())});
        if (part.name == "main") main = shader.parts.back().firstInstruction;
    }
    if (!pairing.compiled) return;
    const auto end = uint32_t(matches.size());
    const NirPairing previous =
        previousStage.empty() ? NirPairing{} : findPreviousStageNir(log, pairing, previousStage);
    if (previous.compiled) shader.stages.push_back(stageOf(log, previous, 0, main ? main : end));
    shader.stages.push_back(stageOf(log, pairing, previousStage.empty() ? 0 : main, end));
}

Shader shaderOfListing(const Chip& chip, const DriverLog& log, const PrintedListing& listing,
                       std::optional<uint32_t> waveSize) {
    if (listing.isVliw != (chip.generation < Generation::Gfx6))
        throw std::runtime_error(fmt::format("the listing is of {} code, which {} does not run",
                                             listing.isVliw ? "VLIW" : "GCN", chip.name));
    if (!listing.hasEncodings)
        throw std::runtime_error(fmt::format(
            "ACO prints no machine code for {}; with AMD_DEBUG=usellvm, Mesa compiles with LLVM, which does",
            chip.name));
    if (!listing.damagedLines.empty())
        throw std::runtime_error(
            fmt::format("the instruction at line {} has no encoding after it", listing.damagedLines[0] + 1));
    const uint32_t likelyWaveSize = chip.generation >= Generation::Gfx10 ? listing.waveSize() : 64;
    Shader shader{.chip = chip, .program = disassemble(chip, listing.words(), waveSize.value_or(likelyWaveSize))};
    const std::optional<std::vector<uint32_t>> matches = matchListing(listing, shader.program);
    if (!matches)
        throw std::runtime_error(
            fmt::format("the listing at line {} is not code for {}", listing.logLine + 1, chip.name));

    const NirPairing pairing = findNir(log, listing);
    const std::string_view stage = pairing.compiled ? log.nir[*pairing.compiled].shader.stage : std::string_view();
    std::string_view previous;
    if (chip.generation >= Generation::Gfx9 && (stage == "geometry" || stage == "tess_ctrl"))
        previous =
            stage == "geometry" && findPreviousStageNir(log, pairing, "tess_eval").compiled ? "tess_eval" : "vertex";
    addPrintedFacts(shader, log, listing, *matches, pairing, previous);
    for (const ShaderStage& each : shader.stages) shader.name += (shader.name.empty() ? "" : "+") + each.name;
    if (shader.name.empty()) shader.name = listing.title.empty() ? "code" : listing.title;
    if (!listing.statistics.empty()) shader.allocation = allocationOf(shader, listing);
    return shader;
}

}  // namespace gpuscope::inspect
