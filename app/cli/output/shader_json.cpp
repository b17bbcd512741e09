// Shaders as JSON. Instructions are named by their index in "instructions", and NIR lines count from 1.
#include <algorithm>

#include "app/cli/output/shader_output.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace decode;
using inspect::Shader;
using inspect::ShaderUsage;

template <class Items, class Convert>
Json listOf(const Items& items, Convert convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

Json linesJson(std::span<const uint32_t> lines) {
    return listOf(lines, [](uint32_t line) { return line + 1; });
}

Json registersJson(const Shader& shader, const Instruction& instruction, bool written) {
    Json names = Json::array();
    for (const Operand& operand : instruction.operands) {
        if (!operand.isRegister() || !(written ? operand.written : operand.read)) continue;
        for (uint16_t i = operand.index; i < operand.index + operand.count; ++i)
            names.push_back(operand.kind == OperandKind::Vector ? vectorRegisterName(shader, i)
                                                                : scalarRegisterName(i));
    }
    return names;
}

Json instructionJson(const Shader& shader, const Instruction& instruction) {
    Json json = {{"offset", instruction.offset},
                 {"words", listOf(shader.program.wordsOf(instruction), std::identity())},
                 {"text", instruction.text},
                 {"opcode", instruction.opcode->name},
                 {"encoding", instruction.encoding},
                 {"class", nameOf(instruction.opcode->type)},
                 {"description", describe(*instruction.opcode)},
                 {"reads", registersJson(shader, instruction, false)},
                 {"writes", registersJson(shader, instruction, true)}};
    if (instruction.labelled) json["label"] = labelOf(instruction);
    if (instruction.target != kNoInstruction) json["target"] = instruction.target;
    if (instruction.slot) json["slot"] = std::string(1, instruction.slot);
    if (instruction.slot) json["ends_bundle"] = !instruction.bundledWithNext;
    return json;
}

Json descriptorJson(const DescriptorUse& use) {
    constexpr const char* kRoles[] = {"buffer", "image", "sampler"};
    constexpr const char* kResolutions[] = {"known", "dynamic", "not recorded"};
    return {{"role", kRoles[size_t(use.role)]},
            {"resolution", kResolutions[size_t(use.resolution)]},
            {"words", use.words},
            {"address", use.address},
            {"user_sgpr", use.userSgpr}};
}

Json costJson(const Cost& cost) {
    Json mix = Json::object();
    for (size_t type = 0; type < cost.byClass.size(); ++type)
        if (cost.byClass[type]) mix[keyOf(nameOf(InstructionClass(type)))] = cost.byClass[type];
    Json json = {
        {"instructions", cost.instructions}, {"bytes", cost.bytes}, {"mix", mix}, {"conversions", cost.conversions}};
    json["accesses"] = listOf(cost.accesses, [](const auto& entry) {
        return Json{{"operation", nameOf(entry.first.operation)},
                    {"space", nameOf(entry.first.space)},
                    {"bytes", entry.first.bytes},
                    {"count", entry.second}};
    });
    if (cost.bundles) json.update({{"bundles", cost.bundles}, {"slots", cost.bySlot}});
    return json;
}

Json occupancyJson(const Shader& shader, const Occupancy& occupancy) {
    const auto limitJson = [&](const ResourceLimit& limit) {
        return Json{{"resource", nameOf(limit.resource, shader.chip.generation)},
                    {"amount", limit.amount},
                    {"waves", limit.waves},
                    {"amount_for_one_more", limit.amountForOneMore}};
    };
    return {{"waves", occupancy.waves},
            {"most_waves", occupancy.mostWaves},
            {"limited_by", nameOf(occupancy.limitedBy, shader.chip.generation)},
            {"limits", listOf(occupancy.limits, limitJson)}};
}

Json pointerJson(const Shader& shader, const PointerOrigin& origin) {
    const SourceRow* row = shader.sourceOf(origin.instruction);
    return {{"instruction", origin.instruction},
            {"operation", nameOf(shader.program.instructions[origin.instruction].opcode->memory)},
            {"line", row ? Json(row->line) : Json()},
            {"arguments", listOf(origin.arguments, [&](uint32_t index) { return shader.arguments.list[index].name; })},
            {"from_memory", origin.fromMemory}};
}

}  // namespace

std::string keyOf(std::string_view name) {
    std::string key = text::lowerCase(name);
    std::ranges::replace(key, ' ', '_');
    return key;
}

Json titleJson(const Shader& shader) {
    Json json = {{"name", shader.name},
                 {"origin", shader.origin},
                 {"chip", shader.chip.name},
                 {"compiler", shader.compiler},
                 {"wave_size", shader.program.waveSize},
                 {"notes", shader.notes}};
    if (shader.address) json.update({{"hardware_stage", shader.hardwareStage}, {"address", *shader.address}});
    return json;
}

Json listingJson(const Shader& shader, const ShaderUsage* usage) {
    Json instructions =
        listOf(shader.program.instructions, [&](const Instruction& each) { return instructionJson(shader, each); });
    for (uint32_t i = 0; i < instructions.size(); ++i) {
        if (const SourceRow* row = shader.sourceOf(i))
            instructions[i].update({{"file", shader.sources[row->file].name}, {"line", row->line}});
        if (usage)
            instructions[i].update(
                {{"live_vgprs", usage->live.vector.counts[i]}, {"live_sgprs", usage->live.scalar.counts[i]}});
    }
    for (const DescriptorUse& use : shader.resources.descriptors)
        instructions[use.instruction]["descriptors"].push_back(descriptorJson(use));
    Json json = {{"instructions", std::move(instructions)}};
    json["parts"] = listOf(shader.parts, [](const PrintedPart& part) {
        return Json{{"name", part.name}, {"first", part.firstInstruction}};
    });
    const ControlFlow flow = usage ? usage->flow : findControlFlow(shader.program);
    const auto loopJson = [](uint32_t loop) { return loop == kNoLoop ? Json() : Json(loop); };
    json["blocks"] = listOf(flow.blocks, [&](const BasicBlock& block) {
        return Json{{"begin", block.begin},
                    {"end", block.end},
                    {"successors", block.successors},
                    {"loop", loopJson(block.loop)}};
    });
    json["loops"] = listOf(flow.loops, [&](const Loop& loop) {
        return Json{
            {"header", loop.header}, {"parent", loopJson(loop.parent)}, {"depth", loop.depth}, {"bytes", loop.bytes}};
    });
    return json;
}

Json sourcesJson(const Shader& shader, const ShaderUsage& usage) {
    Json files = listOf(shader.sources, [](const inspect::SourceFile& file) {
        return Json{{"name", file.name}, {"language", file.language}, {"text", file.text}, {"lines", Json::array()}};
    });
    for (const inspect::LineCost& line : usage.lines)
        files[line.file]["lines"].push_back(
            {{"line", line.line}, {"cost", costJson(line.cost)}, {"instructions", line.instructions}});
    return files;
}

Json nirJson(const NirShader& nir) {
    Json json = {{"dialect", nameOf(nir.dialect)}, {"stage", nir.stage}, {"properties", nir.properties}};
    json["variables"] = listOf(nir.variables, [](const NirVariable& each) {
        return Json{{"name", each.name},
                    {"mode", each.mode},
                    {"type", each.type},
                    {"location", each.location},
                    {"driver_location", each.driverLocation},
                    {"binding", each.binding},
                    {"line", each.line + 1}};
    });
    json["blocks"] = listOf(nir.blocks, [](const NirBlock& each) {
        return Json{{"name", each.name},
                    {"line", each.line + 1},
                    {"predecessors", each.predecessors},
                    {"successors", each.successors}};
    });
    json["values"] = listOf(nir.values, [](const NirValue& each) {
        return Json{{"name", each.name},
                    {"components", each.components},
                    {"bits", each.bitSize},
                    {"divergence", nameOf(each.divergence)},
                    {"definitions", linesJson(each.definitions)},
                    {"uses", linesJson(each.uses)}};
    });
    json["lines"] = listOf(nir.lines, [](const NirLine& each) {
        return Json{{"kind", nameOf(each.kind)}, {"opcode", each.opcode}, {"text", each.text}};
    });
    return json;
}

Json indirectAccessesJson(std::span<const IndirectAccess> accesses) {
    return listOf(accesses, [](const IndirectAccess& each) {
        return Json{{"variable", each.variable},
                    {"type", each.type},
                    {"index", each.index},
                    {"became", nameOf(each.lowering)},
                    {"lines", linesJson(each.lines)}};
    });
}

Json stagesJson(const Shader& shader, const ShaderUsage& usage) {
    const auto linkJson = [](const IsaLink& link) {
        return Json{{"what", link.what},
                    {"inferred_from", link.basis},
                    {"lines", linesJson(link.nirLines)},
                    {"instructions", link.instructions}};
    };
    return listOf(shader.stages, [&](const inspect::ShaderStage& stage) {
        const inspect::StageUsage& found = usage.stages[size_t(&stage - shader.stages.data())];
        return Json{{"stage", stage.name},
                    {"certain", stage.nirIsCertain},
                    {"handed_over", stage.handedOver ? nirJson(*stage.handedOver) : Json()},
                    {"compiled", nirJson(*stage.compiled)},
                    {"indirect_accesses", indirectAccessesJson(found.indirectAccesses)},
                    {"links", listOf(found.links, linkJson)}};
    });
}

Json usageJson(const Shader& shader, const ShaderUsage& usage) {
    Json json = Json::object();
    for (const inspect::Statistic& each : statisticsOf(shader, usage))
        json["statistics"][keyOf(each.name)] = each.value;
    json["allocation_is_estimated"] = usage.allocationIsEstimated;
    json["driver_statistics"] = shader.printedStatistics;
    for (const auto& [name, file] : {std::pair{"vgprs", &usage.live.vector}, {"sgprs", &usage.live.scalar}})
        json["live"][name] = {{"named", file->used},
                              {"peak", file->peak},
                              {"peak_instruction", file->peakInstruction},
                              {"counts", file->counts}};
    json["at_peak"] = listOf(usage.vectorsAtPeak, [&](const LiveValue& value) {
        return Json{
            {"writer", value.writer == kNoInstruction ? Json() : Json(value.writer)},
            {"registers", listOf(value.registers, [&](uint16_t index) { return vectorRegisterName(shader, index); })}};
    });
    json["occupancy"] = occupancyJson(shader, usage.occupancy);
    if (usage.atOtherWaveSize) json["occupancy_at_other_wave_size"] = occupancyJson(shader, *usage.atOtherWaveSize);
    json["cost"] = costJson(usage.cost);
    json["arguments"] = listOf(shader.arguments.list, [](const KernelArgument& each) {
        return Json{{"name", each.name},
                    {"type", each.type},
                    {"kind", nameOf(each.kind)},
                    {"offset", each.offset},
                    {"bytes", each.size}};
    });
    json["pointers"] = listOf(usage.pointers, [&](const PointerOrigin& origin) { return pointerJson(shader, origin); });
    Json& indirect = json["indirect_accesses"] = Json::array();
    for (const inspect::StageUsage& stage : usage.stages)
        for (const Json& access : indirectAccessesJson(stage.indirectAccesses)) indirect.push_back(access);
    json["advice"] = listOf(usage.advice, [](const Advice& each) {
        return Json{
            {"id", each.id}, {"finding", each.finding}, {"remedy", each.remedy}, {"instructions", each.instructions}};
    });
    return json;
}

Json rangesJson(const Shader& shader, const ShaderUsage& usage) {
    Json json = Json::object();
    for (const LiveFile* file : {&usage.live.vector, &usage.live.scalar}) {
        for (uint16_t index = 0; index < file->ranges.size(); ++index) {
            const std::string name =
                file == &usage.live.vector ? vectorRegisterName(shader, index) : scalarRegisterName(index);
            for (const LiveRange& range : file->ranges[index]) json[name].push_back({range.first, range.last});
        }
    }
    return json;
}

void addView(Json& json, const Shader& shader, const ShaderUsage& usage, std::string_view view) {
    if (view == "source") json["sources"] = sourcesJson(shader, usage);
    if (view == "nir") json.update({{"stages", stagesJson(shader, usage)}, {"llvm_ir", shader.llvmIr}});
    if (view == "isa") json.update(listingJson(shader, &usage));
    if (view == "usage") json.update(usageJson(shader, usage));
    if (view == "ranges") json["ranges"] = rangesJson(shader, usage);
}

}  // namespace gpuscope::cli
