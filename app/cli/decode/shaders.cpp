// `gpuscope decode isa` and `decode nir`.
#include <fmt/core.h>

#include <memory>

#include "app/cli/commands/shader_inputs.h"
#include "app/cli/output/shader_output.h"
#include "app/cli/table.h"
#include "decode/dumps/dump.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

struct IsaArguments {
    std::string path;
    ShaderInputs inputs;
    bool live = false;
    bool describesOpcodes = false;
    bool json = false;
};

int decodeIsa(const IsaArguments& arguments) {
    Json list = Json::array();
    for (const inspect::Shader& shader : inspect::loadShaders({arguments.path}, arguments.inputs.options())) {
        const auto usage = arguments.live ? std::make_unique<inspect::ShaderUsage>(usageOf(shader)) : nullptr;
        if (arguments.json) {
            list.emplace_back(titleJson(shader)).update(listingJson(shader, usage.get()));
            continue;
        }
        printShaderTitle(shader);
        printListing(shader, usage.get(), arguments.describesOpcodes);
    }
    if (arguments.json) printJson(list);
    return kDone;
}

void printNirSummary(const NirShader& nir, std::span<const IndirectAccess> accesses) {
    const auto divergent = std::ranges::count(nir.values, Divergence::Divergent, &NirValue::divergence);
    const bool knowsDivergence =
        std::ranges::count(nir.values, Divergence::Unknown, &NirValue::divergence) < std::ssize(nir.values);
    fmt::print("== {} at line {}, in the {} dialect: {} instructions, {} blocks, {} values{}\n",
               nir.stage.empty() ? "NIR" : nir.stage, nir.firstLogLine + 1, nameOf(nir.dialect), nir.instructionCount(),
               nir.blocks.size(), nir.values.size(),
               knowsDivergence ? fmt::format(", {} of them divergent", divergent) : "");
    Table variables({"Variable", "Type", "Mode", "Location", ">Driver location"});
    for (const NirVariable& each : nir.variables)
        variables.add({each.name, each.type, each.mode, each.location,
                       each.driverLocation ? std::to_string(*each.driverLocation) : ""});
    variables.print();
    printIndirectAccesses(accesses);
    std::map<uint32_t, std::string> remarks;
    for (const NirValue& value : nir.values)
        if (value.uses.empty() && value.definitions.size() == 1) remarks[value.definitions[0]] = "unused";
    for (const IndirectAccess& access : accesses)
        for (uint32_t line : access.lines) remarks[line] = "indexed at run time";
    for (uint32_t line = 0; line < nir.lines.size(); ++line)
        if (nir.lines[line].kind == NirLine::Kind::Unknown) remarks[line] = "not NIR";
    printNir(nir, remarks);
}

int decodeNir(const std::string& path, bool json) {
    const std::vector<NirShader> shaders = parseNir(plainText(inspect::readInputFile(path)));
    if (shaders.empty()) throw std::runtime_error(fmt::format("{} holds no NIR as Mesa prints it", path));
    Json list = Json::array();
    for (const NirShader& nir : shaders) {
        const std::vector<IndirectAccess> accesses = findIndirectAccesses(nir);
        if (json) list.emplace_back(nirJson(nir))["indirect_accesses"] = indirectAccessesJson(accesses);
        if (!json) printNirSummary(nir, accesses);
    }
    if (json) printJson(list);
    return kDone;
}

}  // namespace

void declareDecodeIsa(const Command& decode) {
    const auto arguments = std::make_shared<IsaArguments>();
    const Command command = decode.subcommand("isa", "Disassemble shader code");
    command.option("INPUT", arguments->path, "Raw code, hex, an ELF file or a driver's log; - for standard input")
        .required();
    command.option("--gpu", arguments->inputs.chips, "The chip, unless the file names it").valueName("CHIP");
    command.option("--kernel", arguments->inputs.kernel, "Only the kernel, or the stage, of this name")
        .valueName("NAME");
    command.option("--wave", arguments->inputs.waveSize, "Lanes in a wave, for raw code: 32 or 64");
    command.flag("--live", arguments->live, "Add the live registers to each line");
    command.flag("--describe", arguments->describesOpcodes, "Say what each opcode does");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return decodeIsa(*arguments); });
}

void declareDecodeNir(const Command& decode) {
    const auto arguments = std::make_shared<std::pair<std::string, bool>>();
    const Command command = decode.subcommand("nir", "Parse NIR as Mesa prints it");
    command.option("INPUT", arguments->first, "A dump, with or without log text around it; - for standard input")
        .required();
    command.flag("--json", arguments->second, "Print JSON");
    command.action([arguments] { return decodeNir(arguments->first, arguments->second); });
}

}  // namespace gpuscope::cli
