#include "inspect/check/kernel_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "decode/text.h"
#include "inspect/input_file.h"
#include "inspect/install_paths.h"
#include "inspect/shaders/event_sources.h"
#include "inspect/shaders/rebuilt_kernels.h"
#include "inspect/shaders/shader_files.h"

namespace gpuscope::inspect {
namespace {

namespace fs = std::filesystem;
using namespace decode;

// A last line that has no end was cut short with its writer.
template <class Visit>
void forLines(const std::string& path, Visit visit) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line) && !file.eof();) visit(line);
}

// The findings of all the dispatches of one piece of code.
struct CheckedCode {
    LaunchNote launch;
    Shader shader;
    std::vector<size_t> findings;
};

QuotedLine lineAt(const Shader& shader, int64_t offset) {
    const std::vector<Instruction>& instructions = shader.program.instructions;
    const auto found = std::ranges::find(instructions, offset, &Instruction::offset);
    const SourceRow* row = found == instructions.end() ? nullptr : shader.sourceOf(found - instructions.begin());
    if (!row) return {};
    const SourceFile& file = shader.sources.at(row->file);
    std::string_view rest = file.text, line;
    for (uint32_t number = 0; number < row->line; ++number) line = text::takeUntil(rest, '\n');
    return {file.text.empty() ? file.name : "", row->line, std::string(text::trim(line))};
}

void addKernelSource(CheckedCode& code, const storage::ScratchFolder& folder) {
    replay::EventState state{.launch = {.kernel = code.launch.kernel, .buildOptions = code.launch.buildOptions}};
    if (!code.launch.sourceFile.empty())
        state.shaders = {{.language = "OpenCL C", .text = readInputFile(folder.path(code.launch.sourceFile))}};
    std::vector<Shader> shaders = {code.shader};
    addSources(shaders, state);
    code.shader = shaders[0];
    code.shader.name.insert(0, "kernel ");
}

// Mesa has saved each program that was linked. Nothing in a dispatch says whose it is, so they are compiled again.
struct GlPrograms {
    GlPrograms(const Chip& chip, const storage::ScratchFolder& folder) {
        for (const fs::path& path : fs::directory_iterator(folder.path(""))) {
            if (path.extension() != ".shader_test" || !text::contains(readInputFile(path), "[compute shader]"))
                continue;
            try {
                shaders.push_back(loadShaders({path}, {.chips = {chip}}).at(0));
                shaders.back().name =
                    "GL program " + std::to_string(text::leadingNumber(path.stem().string()).value_or(0));
            } catch (const std::runtime_error&) {
                areAllKnown = false;
            }
        }
    }

    // False when the code is surely the driver's own.
    bool identify(Shader& launched) const {
        const auto found = std::ranges::find_if(
            shaders, [&](const Shader& shader) { return isSameCode(launched.program, shader.program.words); });
        launched.name = found != shaders.end() ? found->name
                        : areAllKnown          ? "a shader of the driver"
                                               : "a compute shader";
        if (found != shaders.end()) launched.notes.emplace_back("Mesa gives GLSL no line table.");
        return found != shaders.end() || !areAllKnown;
    }

    std::vector<Shader> shaders;
    bool areAllKnown = true;
};

// A race is mostly seen from both of its sides.
bool isSame(const KernelFinding& a, const KernelFinding& b) {
    if (a.rule != b.rule) return false;
    return a.places[0].offset == b.places[0].offset ||
           (a.rule == KernelRule::LdsRace && a.places[0].offset == b.places[1].offset &&
            a.places[1].offset == b.places[0].offset);
}

void addReport(const Chip& chip, KernelReport report, std::vector<CheckedCode>& codes,
               std::vector<PlacedKernelFinding>& all) {
    auto code = std::ranges::find_if(codes, [&](const CheckedCode& each) {
        return each.shader.program.words == report.code && each.launch.kernel == report.launch.kernel &&
               each.launch.sourceFile == report.launch.sourceFile;
    });
    if (code == codes.end())
        code = codes.insert(code, {report.launch, {.chip = chip, .program = disassemble(chip, report.code)}});
    for (KernelFinding& finding : report.findings) {
        const auto same =
            std::ranges::find_if(code->findings, [&](size_t index) { return isSame(all[index].finding, finding); });
        if (same != code->findings.end()) {
            all[*same].finding.times += finding.times;
            continue;
        }
        code->findings.push_back(all.size());
        all.push_back({.finding = std::move(finding)});
        if (!report.launch.kernel.empty()) all.back().launch = report.launch.number;
    }
}

}  // namespace

void KernelCheck::prepare(capture::Launch& launch) const {
    launch.environment[kKernelLogVariable] = folder_.path("");
    launch.environment["MESA_SHADER_CAPTURE_PATH"] = folder_.path("");
    launch.prepend("OPENCL_LAYERS", privateFile("libgpuscope-launch-notes.so"));
}

KernelCheckReport KernelCheck::report() const {
    KernelCheckReport result;
    forLines(folder_.path(kLaunchNotesFile),
             [&](const std::string& line) { result.unpairedLaunches += parseLaunchNote(line).isRefused ? -1 : 1; });
    std::vector<CheckedCode> codes;
    forLines(folder_.path(kKernelFindingsFile), [&](const std::string& line) {
        KernelReport report = parseKernelReport(line);
        ++result.dispatches;
        result.unpairedLaunches -= !report.launch.kernel.empty();
        if (!report.findings.empty()) addReport(chip_, std::move(report), codes, result.findings);
    });

    std::optional<GlPrograms> programs;
    for (CheckedCode& code : codes) {
        bool mayBeApplications = true;
        if (!code.launch.kernel.empty()) {
            addKernelSource(code, folder_);
        } else {
            mayBeApplications = (programs ? *programs : programs.emplace(chip_, folder_)).identify(code.shader);
        }
        for (const size_t index : code.findings) {
            PlacedKernelFinding& placed = result.findings[index];
            if (placed.finding.isByDescriptor && !mayBeApplications) continue;
            placed.kernel = code.shader.name;
            placed.notes = code.shader.notes;
            for (const KernelPlace& place : placed.finding.places)
                placed.lines.push_back(lineAt(code.shader, place.offset));
        }
    }
    std::erase_if(result.findings, [](const PlacedKernelFinding& placed) { return placed.kernel.empty(); });
    return result;
}

}  // namespace gpuscope::inspect
