#include "inspect/shaders/event_sources.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/binary/argument_types.h"
#include "decode/text.h"
#include "inspect/runs/mesa_files.h"
#include "inspect/session/state_text.h"
#include "inspect/shaders/api_layouts.h"
#include "inspect/shaders/host_assembly.h"
#include "inspect/shaders/rebuilt_kernels.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

// They are in constant buffer 0, to which radeonsi points with its third user SGPR.
void addRusticlArguments(Shader& shader, const replay::EventState& state) {
    using Kind = KernelArgument::Kind;
    shader.notes.emplace_back("rusticl gives no line table.");
    if (shader.program.isVliw()) return;
    constexpr uint32_t kMostBytes = 4096;
    const std::vector<std::optional<uint32_t>> unknown(kMostBytes / 4);
    const PlacedVariables placed = placeRusticlArguments(state, 8, unknown, {});
    const std::string_view bytes = shader.stages.empty() ? "" : shader.stages.back().compiled->property("uniforms");
    if (int64_t(placed.end()) > text::leadingNumber(bytes).value_or(kMostBytes))
        return shader.notes.emplace_back("The compiler dropped some arguments, and does not say which."), void();
    shader.arguments = {.access = KernelArguments::Access::Pointer, .sgpr = 2};
    for (size_t index = 0; index < placed.members.size(); ++index) {
        const Member& member = placed.members[index];
        const Kind kind = member.kind != ScalarKind::Pointer     ? Kind::Value
                          : placed.variables[index]->localBytes  ? Kind::LocalPointer
                          : member.type.starts_with("constant ") ? Kind::ConstantPointer
                                                                 : Kind::GlobalPointer;
        shader.arguments.list.push_back(
            {member.name, member.type, kind, member.offset, uint32_t(member.end() - member.offset)});
    }
}

}  // namespace

std::vector<std::string> addKernelSource(Shader& shader, const replay::EventState& state, std::span<Shader> callees) {
    std::vector<std::string> baseTypes;
    const std::string name = kProgramName;
    const replay::ShaderSource source = state.shaders.empty() ? replay::ShaderSource{} : state.shaders[0];
    shader.name = state.launch.kernel;
    shader.sources = {{name, source.language, source.text}};
    // Clover's kernels have no NIR. Nor have rusticl's in Mesa 25.0.
    if (!shader.stages.empty() || usesRusticl()) return addRusticlArguments(shader, state), baseTypes;
    if (source.text.empty()) return shader.notes.emplace_back("The program was not built from source."), baseTypes;
    try {
        const RebuiltKernel rebuilt = rebuiltKernel(shader, source.text, harmlessOptions(state.launch.buildOptions));
        const CompiledKernels* built = rebuilt.program.get();
        addKernelFacts(shader, built->object, *rebuilt.kernel, built->llvmIr);
        baseTypes = argumentBaseTypes(built->llvmIr, shader.name);
        for (Shader& callee : callees) {
            const auto function = std::ranges::find_if(built->object.kernels, [&](const Kernel& each) {
                return each.words.size() >= callee.program.words.size() && isSameCode(callee.program, each.words);
            });
            if (function != built->object.kernels.end())
                addKernelFacts(callee, built->object, *function, built->llvmIr);
        }
    } catch (const std::runtime_error& error) {
        shader.notes.push_back(fmt::format("It has no line table, LLVM IR or argument list: {}", error.what()));
        return baseTypes;
    }
    if (std::ranges::count(shader.sources, name, &SourceFile::name) == 0)
        shader.sources.push_back({name, source.language});
    std::ranges::find(shader.sources, name, &SourceFile::name)->text = source.text;
    // Clover's IR has no names for values.
    for (const replay::Variable& variable : state.variables)
        if (size_t(variable.location) < shader.arguments.list.size() && !variable.name.empty())
            shader.arguments.list[size_t(variable.location)].name = variable.name;
    return baseTypes;
}

std::string harmlessOptions(std::string_view options) {
    std::string kept;
    bool isValue = false;
    for (std::string_view word : text::split(options, ' ')) {
        if (isValue || text::startsWithAny(word, {"-D", "-U", "-I", "-cl-"})) kept.append(word).append(" ");
        isValue = !isValue && text::isAnyOf(word, {"-D", "-U", "-I"});
    }
    return kept;
}

void addSources(std::vector<Shader>& shaders, const replay::EventState& state) {
    for (Shader& shader : shaders) {
        if (!state.launch.kernel.empty()) {
            addKernelSource(shader, state);
            continue;
        }
        for (const SourceFile& source : sourcesOf(state))
            if (std::ranges::count(text::split(shader.name, '+'), source.name)) shader.sources.push_back(source);
    }
}

void addSources(std::vector<Shader>& shaders, Session& session, EventId event) {
    try {
        addSources(shaders, session.state(event));
    } catch (const std::runtime_error& error) {
        for (Shader& shader : shaders)
            shader.notes.push_back(fmt::format("It has no source, as the replay failed: {}", error.what()));
    }
}

std::vector<SourceFile> sourcesOf(const replay::EventState& state) {
    std::vector<SourceFile> sources;
    for (const replay::ShaderSource& source : state.shaders)
        sources.push_back({state.launch.kernel.empty() ? std::string(nirNameOf(source.stage)) : kProgramName,
                           source.language, source.text});
    return sources;
}

bool isNvidias(const storage::Run& run) { return text::contains(run.device + run.driver, "NVIDIA"); }

std::vector<SourceFile> hostAssemblyOf(const replay::EventState& state) {
    const std::vector<SourceFile> sources = sourcesOf(state);
    if (sources.empty() || sources[0].text.empty())
        throw std::runtime_error("the event runs no shader that has a source");
    if (!state.launch.kernel.empty())
        return hostAssemblyOfOpenCl(sources[0].text, harmlessOptions(state.launch.buildOptions));
    std::vector<GlslSource> stages;
    for (const SourceFile& source : sources) stages.push_back({source.name, source});
    return hostAssemblyOfGlsl(stages);
}

}  // namespace gpuscope::inspect
