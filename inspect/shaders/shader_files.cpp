#include "inspect/shaders/shader_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "decode/dumps/dump.h"
#include "decode/text.h"
#include "decode/text_encoding.h"
#include "inspect/files.h"
#include "inspect/input_file.h"
#include "inspect/runs/mesa_files.h"
#include "inspect/shaders/compilers.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;
using namespace decode::text;

struct GlslStage {
    std::string_view name, extensions, section;
};

constexpr GlslStage kGlslStages[] = {
    {"vertex", ".vert .vs .vsh", "[vertex shader]"},
    {"tess_ctrl", ".tesc .tcs", "[tessellation control shader]"},
    {"tess_eval", ".tese .tes", "[tessellation evaluation shader]"},
    {"geometry", ".geom .gs .gsh", "[geometry shader]"},
    {"fragment", ".frag .fs .fsh", "[fragment shader]"},
    {"compute", ".comp .cs", "[compute shader]"},
};

// In lower case, and without the last part of a name such as blur.frag.glsl.
std::string extensionOf(const std::string& path) {
    std::filesystem::path name = lowerCase(path);
    if (name.extension() == ".glsl" && name.stem().has_extension()) name = name.stem();
    return name.extension();
}

// The format of piglit and shader-db: sections, and the GLSL version that they all have.
std::vector<GlslSource> sectionsOf(const std::string& path, std::string_view text) {
    std::vector<GlslSource> sources;
    std::string version;
    bool inSource = false;
    for (uint32_t number = 1; !text.empty(); ++number) {
        const std::string_view line = takeUntil(text, '\n');
        if (line.starts_with('[')) {
            const auto stage = std::ranges::find(kGlslStages, trim(line), &GlslStage::section);
            inSource = stage != std::end(kGlslStages);
            if (inSource) sources.push_back({std::string(stage->name), {path, "GLSL"}, number + 1});
        } else if (inSource) {
            sources.back().file.text.append(line).append("\n");
        } else if (line.starts_with("GLSL") && contains(line, ">=")) {
            version = trim(after(line, ">="));
            std::erase(version, '.');
            if (contains(line, " ES") && version != "100") version += " es";
        }
    }
    for (GlslSource& source : sources) {
        if (version.empty() || contains(source.file.text, "#version")) continue;
        source.file.text.insert(0, "#version " + version + "\n");
        --source.firstLine;
    }
    if (sources.empty()) throw std::runtime_error("it has no section of GLSL");
    return sources;
}

class Loader {
public:
    explicit Loader(const ShaderFileOptions& options) : options_(options) {}

    void add(const std::string& path) {
        const std::string bytes = readInputFile(path);
        const std::string text = cleanText(bytes);
        const std::string extension = extensionOf(path);
        const auto stage = std::ranges::find_if(kGlslStages, [&](const GlslStage& each) {
            return std::ranges::count(split(each.extensions, ' '), extension) > 0;
        });
        const bool isGlsl = stage != std::end(kGlslStages);
        const auto conflicts = [&](const GlslSource& each) {
            return each.stage == stage->name || each.stage == "compute" || stage->name == "compute";
        };
        if (!isGlsl || std::ranges::any_of(glsl_, conflicts)) linkGlsl();
        if (isGlsl) return glsl_.push_back({std::string(stage->name), {path, "GLSL", text}});
        try {
            addOther(path, extension, bytes, text);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
        }
    }

    std::vector<Shader> finish() {
        linkGlsl();
        if (shaders_.empty() && !passedOver_.empty())
            throw std::runtime_error(fmt::format("no kernel or stage is called '{}'; there are {}", *options_.kernel,
                                                 fmt::join(passedOver_, ", ")));
        return std::move(shaders_);
    }

private:
    const std::vector<Chip>& chips() const {
        if (options_.chips.empty()) throw std::runtime_error("name the chip that it is for with --gpu");
        return options_.chips;
    }

    bool isWanted(const std::string& name) {
        if (!options_.kernel || std::ranges::count(split(name, '+'), *options_.kernel) || name == *options_.kernel)
            return true;
        passedOver_.insert(name);
        return false;
    }

    void keep(Shader shader) {
        if (isWanted(shader.name)) shaders_.push_back(std::move(shader));
    }

    void linkGlsl() {
        const std::vector<GlslSource> sources = std::exchange(glsl_, {});
        if (sources.empty()) return;
        for (const Chip& chip : chips())
            for (Shader& shader : compileGlsl(chip, sources, options_.mesa)) keep(std::move(shader));
    }

    void addOther(const std::string& path, const std::string& extension, std::string_view bytes,
                  std::string_view text) {
        if (isElf(bytes)) return addObject(path, readCodeObject(bytes));
        if (bytes.starts_with(kCaptureStart))
            throw std::runtime_error("this is a capture: use `show FILE EVENT usage`");
        if (extension == ".glsl") throw std::runtime_error("its name must say its stage, as .vert, .frag or .comp do");
        if (extension == ".shader_test") {
            glsl_ = sectionsOf(path, text);
            return linkGlsl();
        }
        if (extension == ".cl") return addOpenCl(path, text);
        const DriverLog log = parseDriverLog(plainText(bytes));
        if (hasCode(log)) return addLog(path, log);
        if (!log.nir.empty()) return addNir(path, log);
        const Dump dump = readDump(bytes);
        for (const Chip& chip : chips()) {
            keep({.name = "code",
                  .origin = path,
                  .chip = chip,
                  .program = disassemble(chip, dump.words, options_.waveSize.value_or(64)),
                  .notes = dump.notes});
        }
    }

    static bool hasCode(const DriverLog& log) {
        return std::ranges::any_of(
            log.listings, [](const PrintedListing& each) { return each.hasEncodings && !each.instructions.empty(); });
    }

    void addLog(const std::string& path, const DriverLog& log) {
        for (const Chip& chip : chips()) {
            for (const PrintedListing& listing : log.listings) {
                if (listing.instructions.empty() || !listing.hasEncodings) continue;
                Shader shader = shaderOfListing(chip, log, listing, options_.waveSize);
                shader.origin = fmt::format("{}:{}", path, listing.logLine + 1);
                keep(std::move(shader));
            }
        }
    }

    void addNir(const std::string& path, const DriverLog& log) {
        if (!options_.acceptsNirAlone) throw std::runtime_error("it has NIR and no machine code: use `decode nir`");
        for (const PrintedNir& nir : log.nir) {
            keep({.name = nir.shader.stage.empty() ? "NIR" : nir.shader.stage,
                  .origin = path,
                  .stages = {{.name = nir.shader.stage, .compiled = nir.shader}}});
        }
    }

    void addOpenCl(const std::string& path, std::string_view source) {
        std::vector<std::string> options = options_.buildOptions;
        // Mesa sees no file, and so not the folder of its #includes either.
        if (options_.usesMesa) options.push_back("-I" + std::filesystem::absolute(path).parent_path().string());
        // It gets them as one string, which it splits at the spaces outside quotes.
        for (std::string& option : options)
            if (options_.usesMesa && contains(option, " ")) option.insert(2, "\"") += '"';
        const bool isForRusticl = options_.usesMesa && usesRusticl(options_.mesa);
        const std::string joined = fmt::to_string(fmt::join(options, " "));
        for (const Chip& chip : chips()) {
            if (isForRusticl) {
                for (Shader& shader : compileWithRusticl(chip, path, source, joined, options_.mesa))
                    keep(std::move(shader));
                continue;
            }
            const CompiledKernels compiled = options_.usesMesa
                                                 ? compileWithClover(chip, path, source, joined, options_.mesa)
                                                 : compileWithClang(chip, path, options);
            const size_t first = shaders_.size();
            size_t kernels = 0;
            for (const Kernel& kernel : compiled.object.kernels) {
                const std::string_view function = functionOfLlvmIr(compiled.llvmIr, kernel.name);
                const std::string_view head = function.substr(0, function.find('('));
                const bool isKernel = contains(head, "amdgpu_kernel");
                // OpenCL C leaves a copy of each function that is not static, whether or not anything calls it.
                const bool isCalled =
                    options_.keepsFunctions && !isKernel && !head.empty() &&
                    compiled.llvmIr.find("@" + kernel.name + "(") != compiled.llvmIr.rfind("@" + kernel.name + "(");
                if (!isKernel && !isCalled) continue;
                kernels += isKernel;
                Kernel listed = kernel;
                if (!isKernel) listed.allocation.reset();  // Its registers are counted in its callers'.
                addKernel(path, chip, compiled.object, listed, compiled.llvmIr);
            }
            if (kernels == 0) throw std::runtime_error("it has no kernel");
            // Only files that the compiler has just read are opened: an object from elsewhere could name any.
            for (Shader& shader : std::span(shaders_).subspan(first))
                for (SourceFile& file : shader.sources)
                    if (std::filesystem::is_regular_file(file.name)) file.text = readTextFile(file.name);
        }
    }

    void addObject(const std::string& path, const CodeObject& object) {
        std::vector<Chip> targets = object.processor.empty() ? chips() : std::vector<Chip>{};
        if (targets.empty()) {
            const Chip& own = chipNamed(object.processor);
            std::ranges::copy_if(options_.chips, std::back_inserter(targets),
                                 [&](const Chip& chip) { return chip.generation == own.generation; });
            if (options_.chips.empty()) targets = {own};
            if (targets.empty())
                throw std::runtime_error(
                    fmt::format("it was built for {}, and cannot run on {}", own.name, options_.chips[0].name));
        }
        for (const Chip& chip : targets)
            for (const Kernel& kernel : object.kernels) addKernel(path, chip, object, kernel, "");
    }

    void addKernel(const std::string& path, const Chip& chip, const CodeObject& object, const Kernel& kernel,
                   std::string_view llvmIr) {
        constexpr uint32_t kUsualGroup = 256;
        if (!isWanted(kernel.name)) return;
        const bool knowsWaveSize = kernel.allocation && kernel.arguments.access != KernelArguments::Access::Unknown;
        const uint32_t ownWaveSize = kernel.allocation ? kernel.allocation->waveSize : 64;
        Shader shader{.origin = path,
                      .chip = chip,
                      .compiler = object.compiler,
                      .program = disassemble(chip, kernel.words,
                                             knowsWaveSize ? ownWaveSize : options_.waveSize.value_or(ownWaveSize)),
                      .allocation = kernel.allocation,
                      .launchItems = options_.launchItems};
        addKernelFacts(shader, object, kernel, llvmIr);
        if (std::optional<Allocation>& allocation = shader.allocation; allocation && allocation->groupItems == 0) {
            allocation->groupItems = options_.groupItems.value_or(allocation->ldsBytes ? kUsualGroup : 0);
            if (!options_.groupItems && allocation->ldsBytes)
                shader.notes.push_back(fmt::format(
                    "LDS is taken to be shared by {} work-items; --group-size says otherwise.", kUsualGroup));
        }
        if (std::ranges::count(kernel.arguments.list, KernelArgument::Kind::LocalPointer, &KernelArgument::kind))
            shader.notes.emplace_back("The LDS of its local arguments is set at each launch, and is not counted.");
        if (std::ranges::count(shader.program.instructions, Flow::Call, &Instruction::flow))
            shader.notes.emplace_back("It calls functions, whose code is not counted.");
        shaders_.push_back(std::move(shader));
    }

    const ShaderFileOptions& options_;
    std::vector<GlslSource> glsl_;
    std::vector<Shader> shaders_;
    std::set<std::string> passedOver_;
};

}  // namespace

std::vector<Shader> loadShaders(const std::vector<std::string>& paths, const ShaderFileOptions& options) {
    Loader loader(options);
    for (const std::string& path : paths) loader.add(path);
    return loader.finish();
}

}  // namespace gpuscope::inspect
