#include "inspect/shaders/compilers.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "capture/recorder/file_descriptor.h"
#include "decode/text.h"
#include "decode/text_encoding.h"
#include "inspect/input_file.h"
#include "inspect/install_paths.h"
#include "inspect/runs/chip_environment.h"
#include "inspect/runs/record_run.h"
#include "inspect/runs/run_tool.h"
#include "inspect/shaders/run_shaders.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {
namespace {

namespace fs = std::filesystem;
using namespace decode;
using namespace decode::text;

[[noreturn]] void fail(std::string_view compiler, const Chip& chip, const ToolResult& result,
                       std::string_view messages) {
    // After an error in its back end, LLVM dumps its own state.
    messages = trim(messages.substr(0, messages.find("PLEASE submit a bug report")));
    throw std::runtime_error(fmt::format("{} could not compile for {}:\n{}", compiler, chip.name,
                                         messages.empty() ? "it " + result.status.describe() : std::string(messages)));
}

// libclc has one library for all of GCN, and a few for the VLIW chips.
fs::path libclcFor(const Chip& chip) {
    const fs::path folder = "/usr/lib/clc";
    const fs::path own = folder / fmt::format("{}-r600--.bc", chip.llvmName);
    const fs::path path = chip.generation >= Generation::Gfx6 ? folder / "tahiti-amdgcn-mesa-mesa3d.bc"
                          : fs::exists(own)                   ? own
                                                              : folder / "cedar-r600--.bc";
    if (!fs::exists(path))
        throw std::runtime_error(
            fmt::format("compiling OpenCL C needs libclc's {}: install mesa-opencl-icd", path.string()));
    return path;
}

CompiledKernels kernelsOf(std::string elf, std::string llvmIr) {
    CodeObject object = readCodeObject(elf);
    addSignatures(object, llvmIr);
    return {std::move(object), std::move(llvmIr), std::move(elf)};
}

capture::Launch workerOn(const Chip& chip, std::string_view worker, const std::optional<fs::path>& mesa,
                         const storage::ScratchFolder& folder) {
    capture::Launch launch{{privateFile(worker)}, {folder.asTemporaryFolder()}};
    useVirtualChip(launch, virtualChipNamed(chip.name), Unexecutable::IsSkipped);
    if (mesa) useMesa(launch, *mesa);
    return launch;
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string replaced;
    for (size_t at; (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size()))
        replaced.append(text.substr(0, at)).append(to);
    return replaced.append(text);
}

// The worker prints "source N" before the messages for each, and Mesa writes a place as "0:LINE(COLUMN)".
std::string placeMessages(std::string_view messages, const std::vector<GlslSource>& sources) {
    std::string placed;
    const GlslSource* source = &sources[0];
    for (std::string_view line : split(messages, '\n')) {
        if (consume(line, "source ")) {
            source = &sources.at(size_t(leadingNumber(line).value_or(0)));
        } else if (consume(line, "0:")) {
            const int64_t number = takeNumber(line).value_or(1) + source->firstLine - 1;
            consume(line, "(");
            const std::string_view column = takeUntil(line, ')');
            placed += fmt::format("{}:{}:{}{}\n", source->file.name, number, column, line);
        } else {
            placed += fmt::format("{}\n", line);
        }
    }
    return placed;
}

// clang refuses UTF-16, and gets a copy that goes by the original's name.
std::string inUtf8(const std::string& path, const storage::ScratchFolder& folder) {
    const std::string bytes = readInputFile(path);
    if (!hasUtf16Mark(bytes)) return path;
    const std::string quoted = replaceAll(replaceAll(path, "\\", "\\\\"), "\"", "\\\"");
    return folder.write("source.cl", fmt::format("#line 1 \"{}\"\n{}", quoted, cleanText(bytes)));
}

std::vector<Shader> printedShaders(const Chip& chip, const DriverLog& log) {
    std::vector<Shader> shaders;
    for (const PrintedListing& listing : log.listings) {
        const std::optional<size_t> nir = findNir(log, listing).compiled;
        if (nir && isFromSource(log.nir[*nir].shader)) shaders.push_back(shaderOfListing(chip, log, listing));
    }
    return shaders;
}

// For code that the driver prints without encodings: it is read from memory, as the worker launches it.
std::vector<Shader> launchedShaders(const Chip& chip, capture::Launch launch, const storage::ScratchFolder& folder) {
    const capture::FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    launch.descriptors[STDOUT_FILENO] = nowhere.get();
    const auto file = storage::CaptureFile::create(folder.path("launch.gscope"));
    const storage::RunId run = file->addRun({.name = std::string(chip.name), .chip = std::string(chip.name)});
    recordDriver(*file, run, std::move(launch));
    std::vector<Shader> shaders = RunShaders(*file, {run}, chip).ofRun(RunData(*file, run));
    std::erase_if(shaders, [](const Shader& shader) { return shader.stages.empty(); });
    // The worker's own bindings say nothing about the source.
    for (Shader& shader : shaders) {
        shader.name = shader.stages.back().name;
        shader.hardwareStage.clear();
        shader.address.reset();
        shader.launchItems.reset();
        shader.resources = {};
    }
    return shaders;
}

std::string kernelNameOf(const NirShader& nir) {
    const auto function = std::ranges::find(nir.lines, "impl", &NirLine::opcode);
    std::string_view name = function == nir.lines.end() ? "" : after(function->text, "impl ");
    consume(name, "__wrapped_");
    return std::string(takeUntil(name, ' '));
}

// Of two with one name, the later is the one that runs.
void addOrReplace(std::vector<Shader>& shaders, Shader shader) {
    std::erase_if(shaders, [&](const Shader& earlier) { return earlier.name == shader.name; });
    shaders.push_back(std::move(shader));
}

}  // namespace

CompiledKernels compileWithClang(const Chip& chip, const std::string& path, const std::vector<std::string>& options) {
    if (chip.generation < Generation::Evergreen)
        throw std::runtime_error(
            fmt::format("LLVM compiles OpenCL C for Evergreen and later, and {} is older", chip.name));
    const storage::ScratchFolder folder;
    const auto clang = [&](std::vector<std::string> arguments) {
        const char* target = chip.generation >= Generation::Gfx6 ? "--target=amdgcn-mesa-mesa3d" : "--target=r600--";
        arguments.insert(arguments.begin(), {GPUSCOPE_CLANG, target, fmt::format("-mcpu={}", chip.llvmName), "-O3",
                                             "-nogpulib", "-fno-crash-diagnostics", "-fno-color-diagnostics"});
        const ToolResult result = runTool({arguments});
        if (!result.succeeded()) fail("clang", chip, result, result.err);
    };
    // In two steps, so that the IR that is shown is the one that the code came from.
    std::vector<std::string> toIr = {"-x",
                                     "cl",
                                     "-cl-std=CL1.2",
                                     "-Xclang",
                                     "-mlink-builtin-bitcode",
                                     "-Xclang",
                                     libclcFor(chip),
                                     "-gline-tables-only",
                                     "-gdwarf-4",
                                     "-fdebug-compilation-dir=.",
                                     "-fno-discard-value-names",
                                     "-S",
                                     "-emit-llvm",
                                     "-o",
                                     folder.path("ir.ll")};
    toIr.insert(toIr.end(), options.begin(), options.end());
    toIr.insert(toIr.end(), {"-iquote", fs::absolute(path).parent_path(), "--", inUtf8(path, folder)});
    clang(toIr);
    clang({"-Xclang", "-disable-llvm-passes", "-c", folder.path("ir.ll"), "-o", folder.path("code.o")});
    CompiledKernels compiled = kernelsOf(readInputFile(folder.path("code.o")), readInputFile(folder.path("ir.ll")));
    for (std::string& file : compiled.object.files)
        if (file.starts_with("./")) file.erase(0, 2);
    return compiled;
}

CompiledKernels compileWithClover(const Chip& chip, const std::string& name, std::string_view source,
                                  const std::string& options, const std::optional<fs::path>& mesa) {
    const storage::ScratchFolder folder;
    capture::Launch launch = workerOn(chip, "gpuscope-compile-cl", mesa, folder);
    launch.command.insert(launch.command.end(), {folder.write("source", source), options, folder.path("binary")});
    // Clover refuses -g, but passes these on to clang.
    launch.environment["CLOVER_EXTRA_BUILD_OPTIONS"] = "-debug-info-kind=line-tables-only -dwarf-version=4";
    launch.environment["CLOVER_DEBUG"] = "llvm";
    launch.environment["CLOVER_DEBUG_FILE"] = folder.path("dump");
    const ToolResult result = runTool(launch);
    if (!result.succeeded()) fail("Mesa", chip, result, replaceAll(result.out, "input.cl", name));

    // Clover's binary is its own list of sections, one of which is LLVM's object.
    const std::string binary = readInputFile(folder.path("binary"));
    const size_t start = binary.find("\177ELF");
    if (start == binary.npos)
        throw std::runtime_error("this Mesa's OpenCL gives out no machine code: it is not Clover");
    const std::string modules = readInputFile(folder.path("dump.ll"));
    const size_t lastModule = modules.rfind("; ModuleID");
    CompiledKernels compiled =
        kernelsOfClover(binary.substr(start), modules.substr(lastModule == modules.npos ? 0 : lastModule), name);
    compiled.object.compiler = trim(result.out);
    return compiled;
}

CompiledKernels kernelsOfClover(std::string elf, std::string llvmIr, const std::string& name) {
    CompiledKernels compiled = kernelsOf(std::move(elf), std::move(llvmIr));
    for (std::string& file : compiled.object.files)
        if (file.ends_with("input.cl")) file = name;
    return compiled;
}

std::vector<Shader> compileWithRusticl(const Chip& chip, const std::string& name, std::string_view source,
                                       const std::string& options, const std::optional<fs::path>& mesa) {
    const storage::ScratchFolder folder;
    capture::Launch launch = workerOn(chip, "gpuscope-compile-cl", mesa, folder);
    launch.command.insert(launch.command.end(), {folder.write("source", source), options, folder.path("binary")});
    printShaders(launch);
    const ToolResult result = runTool(launch);
    if (!result.succeeded()) fail("Mesa", chip, result, replaceAll(result.out, "input.cl", name));

    std::vector<Shader> kernels;
    // It compiles each kernel for any launch, and then for one without offsets.
    for (Shader& kernel : printedShaders(chip, parseDriverLog(result.err))) {
        kernel.name = kernelNameOf(*kernel.stages.back().compiled);
        kernel.origin = name;
        kernel.compiler = trim(result.out);
        kernel.sources = {{name, "OpenCL C", std::string(source)}};
        kernel.notes.emplace_back("rusticl gives no line table or argument list.");
        addOrReplace(kernels, std::move(kernel));
    }
    if (kernels.empty()) throw std::runtime_error(fmt::format("Mesa printed no kernel for {}", chip.name));
    return kernels;
}

void addGlslArguments(capture::Launch& launch, const std::vector<GlslSource>& sources,
                      const storage::ScratchFolder& folder) {
    for (const GlslSource& source : sources)
        launch.command.insert(launch.command.end(),
                              {source.stage, folder.write(std::to_string(launch.command.size()), source.file.text)});
}

std::vector<Shader> compileGlsl(const Chip& chip, const std::vector<GlslSource>& sources,
                                const std::optional<fs::path>& mesa) {
    const storage::ScratchFolder folder;
    capture::Launch launch = workerOn(chip, "gpuscope-compile-gl", mesa, folder);
    printShaders(launch);
    // Else the code would be specialised for the worker's state, such as uniforms that are all zero.
    launch.prepend("AMD_DEBUG", "nooptvariant");
    addGlslArguments(launch, sources, folder);
    const ToolResult result = runTool(launch);
    if (!result.succeeded()) fail("Mesa", chip, result, placeMessages(result.out, sources));

    const DriverLog log = parseDriverLog(result.err);
    const bool isPrinted = std::ranges::all_of(log.listings, &PrintedListing::hasEncodings);
    std::vector<Shader> shaders;
    for (Shader& shader : isPrinted ? printedShaders(chip, log) : launchedShaders(chip, launch, folder)) {
        shader.compiler = trim(result.out);
        for (const GlslSource& source : sources)
            if (std::ranges::count(shader.stages, source.stage, &ShaderStage::name))
                shader.sources.push_back(source.file);
        if (shader.sources.empty()) continue;
        shader.origin = shader.sources.back().name;
        // r600 compiles once on a guess when it links, and again for the draw.
        addOrReplace(shaders, std::move(shader));
    }
    const auto place = [](const Shader& shader) {
        return std::string_view("vertex tess_ctrl tess_eval geometry fragment").find(shader.stages.back().name);
    };
    std::ranges::stable_sort(shaders, {}, place);
    if (shaders.empty())
        throw std::runtime_error(fmt::format("Mesa printed no code for {} on {}", sources[0].file.name, chip.name));
    return shaders;
}

}  // namespace gpuscope::inspect
