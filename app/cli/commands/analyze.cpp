// `gpuscope analyze`: registers, occupancy, cost and advice for shaders in files.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>

#include "app/cli/commands/shader_inputs.h"
#include "app/cli/output/shader_output.h"
#include "app/cli/table.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using inspect::Shader;
using inspect::ShaderUsage;

struct Arguments {
    std::vector<std::string> paths;
    ShaderInputs inputs;
    std::vector<std::string> views;
    std::optional<uint32_t> maxVgprs, minWaves;
    bool describesOpcodes = false;
    bool json = false;
};

std::vector<std::string> failuresOf(const Arguments& arguments, const ShaderUsage& usage) {
    std::vector<std::string> failures;
    if (arguments.maxVgprs && usage.allocation.vgprs > *arguments.maxVgprs)
        failures.push_back(
            fmt::format("{} VGPRs are more than --max-vgprs {}", usage.allocation.vgprs, *arguments.maxVgprs));
    if (arguments.minWaves && usage.occupancy.waves < *arguments.minWaves)
        failures.push_back(
            fmt::format("{} waves are fewer than --min-waves {}", usage.occupancy.waves, *arguments.minWaves));
    return failures;
}

void printComparison(std::span<const Shader> shaders, std::span<const ShaderUsage> usages) {
    Table table({"File", "Shader", "Chip", ">VGPRs", ">Live", ">SGPRs", ">Waves", "Limit", ">LDS", ">Scratch", ">Instr",
                 ">Bytes", ">VALU", ">Convert", ">Loads", ">Stores", "Advice"});
    const bool hasOneOrigin = std::ranges::count(shaders, shaders[0].origin, &Shader::origin) == std::ssize(shaders);
    std::set<std::string> compilers;
    for (size_t i = 0; i < shaders.size(); ++i) {
        using std::to_string;
        const ShaderUsage& usage = usages[i];
        const decode::Allocation& allocation = usage.allocation;
        const decode::Occupancy& occupancy = usage.occupancy;
        const decode::Cost& cost = usage.cost;
        std::set<std::string_view> ids;
        for (const decode::Advice& each : usage.advice) ids.insert(each.id);
        const bool isLimited = occupancy.limitedBy != decode::Resource::WaveSlots;
        table.add(
            {hasOneOrigin ? "" : shaders[i].origin, shaders[i].name,
             fmt::format("{}{}", shaders[i].chip.name, allocation.waveSize == 32 ? " w32" : ""),
             fmt::format("{}{}", usage.allocationIsEstimated ? "~" : "", allocation.vgprs),
             to_string(usage.live.vector.peak), allocation.sgprs ? to_string(allocation.sgprs) : "",
             fmt::format("{}/{}", occupancy.waves, occupancy.mostWaves),
             isLimited ? std::string(nameOf(occupancy.limitedBy, shaders[i].chip.generation)) : "",
             allocation.ldsBytes ? to_string(allocation.ldsBytes) : "",
             allocation.scratchBytesPerWave ? to_string(allocation.scratchBytesPerWave / allocation.waveSize) : "",
             to_string(cost.instructions), to_string(cost.bytes),
             to_string(cost.count(decode::InstructionClass::VectorAlu)), to_string(cost.conversions),
             to_string(cost.laneAccesses(decode::MemoryOperation::Load)),
             to_string(cost.laneAccesses(decode::MemoryOperation::Store)), fmt::to_string(fmt::join(ids, " "))});
        if (!shaders[i].compiler.empty()) compilers.insert(shaders[i].compiler);
    }
    table.print();
    if (!compilers.empty()) fmt::print("Compiled by {}.\n", fmt::join(compilers, "; "));
}

// In `--gpu hawaii navi21`, the parser takes the second chip for an input.
void takeChipsFromInputs(Arguments& arguments) {
    const auto isChip = [](const std::string& word) {
        return !std::filesystem::exists(word) && std::ranges::any_of(decode::allChips(), [&](const decode::Chip& chip) {
            return decode::text::isAnyOf(decode::text::lowerCase(word), {chip.name, chip.llvmName});
        });
    };
    std::vector<std::string>& paths = arguments.paths;
    const auto chips = std::stable_partition(paths.begin() + 1, paths.end(), std::not_fn(isChip));
    arguments.inputs.chips.insert(arguments.inputs.chips.end(), chips, paths.end());
    paths.erase(chips, paths.end());
}

int analyze(Arguments arguments) {
    takeChipsFromInputs(arguments);
    const std::vector<Shader> shaders = inspect::loadShaders(arguments.paths, arguments.inputs.options());
    std::vector<ShaderUsage> usages;
    std::ranges::transform(shaders, std::back_inserter(usages), inspect::usageOf);
    std::vector<std::string> views = arguments.views;
    if (arguments.json || (views.empty() && shaders.size() == 1)) views.insert(views.begin(), "usage");

    Json list = Json::array();
    std::string failures;
    for (size_t i = 0; i < shaders.size(); ++i) {
        const std::vector<std::string> failed = failuresOf(arguments, usages[i]);
        for (const std::string& failure : failed)
            failures += fmt::format("FAIL {} of {}, on {}: {}\n", shaders[i].name, shaders[i].origin,
                                    shaders[i].chip.name, failure);
        if (arguments.json) {
            Json& json = list.emplace_back(titleJson(shaders[i]));
            json["failures"] = failed;
            for (const std::string& view : views) addView(json, shaders[i], usages[i], view);
        } else if (!views.empty()) {
            printShaderTitle(shaders[i]);
            for (const std::string& view : views) {
                printView(shaders[i], usages[i], view, arguments.describesOpcodes);
                fmt::print("\n");
            }
        }
    }
    if (arguments.json) printJson(list);
    if (!arguments.json && shaders.size() > 1) printComparison(shaders, usages);
    if (!arguments.json) fmt::print("{}", failures);
    return failures.empty() ? kDone : kFoundSomething;
}

}  // namespace

void declareAnalyze(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("analyze", "Report the registers, occupancy and cost of shaders in files");
    command
        .option("INPUT", arguments->paths,
                "OpenCL C, GLSL, an AMDGPU or Catalyst ELF file, a driver's log, or raw code")
        .required();
    command.option("--gpu", arguments->inputs.chips, "The chips to compile for").valueName("CHIP");
    arguments->inputs.declare(command);
    command.option("--group-size", arguments->inputs.groupSize,
                   "Work-items in a group, for kernels that require no size");
    command.option("--global-size", arguments->inputs.globalSize, "Work-items in the launch");
    command.option("--show", arguments->views, "Print this for each shader").oneOf(kShaderViews);
    command.flag("--describe", arguments->describesOpcodes, "In a listing, say what each opcode does");
    command.option("--max-vgprs", arguments->maxVgprs, "Exit with 1 if a shader has more VGPRs");
    command.option("--min-waves", arguments->minWaves, "Exit with 1 if a SIMD holds fewer waves of a shader");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return analyze(*arguments); });
}

}  // namespace gpuscope::cli
