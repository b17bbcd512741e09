// `gpuscope show FILE EVENT state`.
#include <fmt/format.h>

#include "app/cli/json.h"
#include "app/cli/show/show.h"
#include "app/cli/table.h"
#include "inspect/session/call_text.h"
#include "inspect/session/state_text.h"

namespace gpuscope::cli {
namespace {

using inspect::nameOf;

std::string sizesText(const replay::KernelLaunch& launch, const std::array<uint64_t, 3>& sizes) {
    return fmt::format("{}", fmt::join(std::span(sizes).first(launch.dimensions), " x "));
}

std::string bindingDetails(const replay::Binding& binding) {
    std::vector<std::string> parts = {inspect::resourceText(binding.resource)};
    if (binding.offset || binding.size)
        parts.push_back(
            fmt::format("from {}{}", binding.offset, binding.size ? fmt::format(" for {}", binding.size) : ""));
    if (binding.level) parts.push_back(fmt::format("level {}", binding.level));
    if (binding.layer) parts.push_back(fmt::format("layer {}", binding.layer));
    if (!binding.details.empty()) parts.push_back(binding.details);
    return fmt::format("{}", fmt::join(parts, "; "));
}

Json stateJson(const replay::EventState& state) {
    Json json = {{"shaders", Json::array()},
                 {"bindings", Json::array()},
                 {"variables", Json::array()},
                 {"settings", Json::object()}};
    for (const replay::ShaderSource& shader : state.shaders)
        json["shaders"].push_back({{"stage", nameOf(shader.stage)}, {"language", shader.language}});
    for (const replay::Binding& binding : state.bindings) {
        const replay::Resource& resource = binding.resource;
        Json described = {{"id", resource.id}, {"label", resource.label}};
        described.update(resource.isImage ? Json{{"shape", resource.shape},
                                                 {"format", resource.format},
                                                 {"width", resource.width},
                                                 {"height", resource.height},
                                                 {"depth", resource.depth},
                                                 {"levels", resource.levels},
                                                 {"samples", resource.samples}}
                                          : Json{{"bytes", resource.bytes}});
        json["bindings"].push_back({{"role", nameOf(binding.role)},
                                    {"name", binding.name},
                                    {"slot", binding.slot},
                                    {"stages", inspect::stagesText(binding.stages)},
                                    {"resource", described},
                                    {"offset", binding.offset},
                                    {"size", binding.size},
                                    {"level", binding.level},
                                    {"layer", binding.layer},
                                    {"reads", binding.reads},
                                    {"writes", binding.writes},
                                    {"details", binding.details}});
    }
    for (const replay::Variable& variable : state.variables)
        json["variables"].push_back({{"name", variable.name},
                                     {"type", variable.type},
                                     {"count", variable.count},
                                     {"block", variable.block},
                                     {"location", variable.location},
                                     {"stages", inspect::stagesText(variable.stages)},
                                     {"value", inspect::valueText(variable, SIZE_MAX)}});
    for (const replay::Setting& setting : state.settings) json["settings"][setting.name] = setting.value;
    if (const replay::KernelLaunch& launch = state.launch; !launch.kernel.empty())
        json["launch"] = {{"kernel", launch.kernel},         {"build_options", launch.buildOptions},
                          {"dimensions", launch.dimensions}, {"global_size", launch.globalSize},
                          {"local_size", launch.localSize},  {"global_offset", launch.globalOffset}};
    return json;
}

void print(const replay::EventState& state) {
    if (const replay::KernelLaunch& launch = state.launch; !launch.kernel.empty()) {
        fmt::print("\nKernel {}: {} work-items in groups of {}, from {}\n", launch.kernel,
                   sizesText(launch, launch.globalSize),
                   launch.localSize[0] ? sizesText(launch, launch.localSize) : "the driver's choice",
                   sizesText(launch, launch.globalOffset));
        if (!launch.buildOptions.empty()) fmt::print("Built with {}\n", launch.buildOptions);
    }
    Table bindings({"Role", ">Slot", "Name", "Resource", "Label", "Access", "Details"});
    for (const replay::Binding& binding : state.bindings)
        bindings.add({std::string(nameOf(binding.role)), fmt::to_string(binding.slot), binding.name,
                      binding.resource.id, binding.resource.label,
                      fmt::format("{}{}", binding.reads ? "r" : "-", binding.writes ? "w" : "-"),
                      bindingDetails(binding)});
    if (!state.bindings.empty()) fmt::print("\n");
    bindings.print();

    Table variables({state.launch.kernel.empty() ? "Uniform" : "Argument", "Type", "Block", "Stages", "Value"});
    for (const replay::Variable& variable : state.variables)
        variables.add(
            {variable.name, variable.count > 1 ? fmt::format("{}[{}]", variable.type, variable.count) : variable.type,
             variable.block.empty() ? "" : fmt::format("{} + {}", variable.block, variable.offset),
             state.launch.kernel.empty() ? inspect::stagesText(variable.stages) : "", inspect::valueText(variable)});
    if (!state.variables.empty()) fmt::print("\n");
    variables.print();

    Table settings({"Pipeline", "Setting", "Value"});
    for (std::string_view group; const replay::Setting& setting : state.settings)
        settings.add(
            {std::exchange(group, setting.group) == setting.group ? "" : setting.group, setting.name, setting.value});
    if (!state.settings.empty()) fmt::print("\n");
    settings.print();
}

}  // namespace

void showState(const ShowRequest& request) {
    const replay::EventState& state = request.session.state(request.event.id);
    const std::string call = inspect::CallPrinter(request.session.file()).line(request.event.call);
    if (request.json) {
        Json json = {{"event", request.event.id}, {"call", request.event.call}, {"text", call}};
        json.update(stateJson(state));
        return printJson(json);
    }
    fmt::print("Event {}, call {}: {}\n", uint64_t(request.event.id), uint64_t(request.event.call), call);
    print(state);
}

}  // namespace gpuscope::cli
