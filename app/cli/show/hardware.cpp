// `show packets`, `show registers`, `show descriptors` and `show constants`.
#include <fmt/core.h>

#include "app/cli/output/hardware_output.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/show/show.h"
#include "decode/constants/typed_layout.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/session/state_text.h"

namespace gpuscope::cli {
namespace {

using inspect::BoundDescriptor;
using inspect::DrawResources;

struct ShownDraw {
    explicit ShownDraw(const ShowRequest& request)
        : run(request.session, request.gpu),
          event(run.hardware(request.event)),
          draw(run.draw(request.event, event, request.draw)) {
        if (!request.json) printDrawHeading(event, draw);
    }

    Json head() const { return {{"chip", event.chip.name}, {"draw", drawJson(event, draw)}}; }

    inspect::RadeonRun run;
    const inspect::HardwareEvent event;
    const inspect::EventDraw& draw;
};

Json instructionsJson(const DrawResources& resources, decode::HardwareStage stage, std::span<const uint32_t> indexes) {
    Json list = Json::array();
    for (const uint32_t index : indexes) {
        const decode::Instruction& instruction = resources.instruction(stage, index);
        list.push_back({{"offset", instruction.offset}, {"text", instruction.text}});
    }
    return list;
}

Json boundJson(const DrawResources& resources, const BoundDescriptor& bound) {
    constexpr std::string_view kResolutions[] = {"known", "dynamic", "unrecorded"};
    Json json{{"stage", bound.stage ? Json(nameOf(*bound.stage)) : Json()}};
    json.update(descriptorJson(bound.descriptor));
    if (bound.resolution != decode::Resolution::Known) {
        for (const char* key : {"address", "bytes", "stride"}) json.erase(key);
    }
    json.update({{"resolution", kResolutions[size_t(bound.resolution)]},
                 {"source", bound.source},
                 {"written", bound.written},
                 {"match", nameOf(bound.match)},
                 {"objects", Json::array()}});
    for (const replay::Binding& object : bound.objects) {
        json["objects"].push_back({{"role", inspect::nameOf(object.role)},
                                   {"name", object.name},
                                   {"slot", object.slot},
                                   {"resource", object.resource.id}});
    }
    if (bound.stage) json["instructions"] = instructionsJson(resources, *bound.stage, bound.instructions);
    return json;
}

void printBound(const DrawResources& resources, const BoundDescriptor& bound) {
    const std::string stage = bound.stage ? fmt::format("{} ", nameOf(*bound.stage)) : "";
    fmt::print("\n{}{}: {}\n", stage, nameOf(bound.descriptor.kind), bound.descriptor.summary);
    if (!bound.objects.empty()) fmt::print("  object   {}\n", bound.objectsText());
    fmt::print("  from     {}\n", bound.source);
    constexpr size_t kMostShown = 4;
    for (const uint32_t index : std::span(bound.instructions).first(std::min(bound.instructions.size(), kMostShown))) {
        const decode::Instruction& instruction = resources.instruction(*bound.stage, index);
        fmt::print("  used by  {:04x}  {}\n", instruction.offset, instruction.text);
    }
    if (bound.instructions.size() > kMostShown) fmt::print("  and {} more\n", bound.instructions.size() - kMostShown);
    printWords(bound.descriptor.words, "    ");
}

void printProblems(std::span<const std::string> problems) {
    for (const std::string& problem : problems) fmt::print("note: {}\n", problem);
}

}  // namespace

void showPackets(const ShowRequest& request) {
    inspect::RadeonRun run(request.session, request.gpu);
    const inspect::HardwareEvent event = run.hardware(request.event);
    const std::vector<std::string> problems = request.session.replayProblems(run.run().id, request.event.id);
    if (request.json) {
        printPacketsJson(event, {{"problems", problems}});
        return;
    }
    if (event.submissions.empty())
        fmt::print("The run on {} has no packets for {}\n", event.chip.name, request.event.function);
    printProblems(problems);
    printPackets(event);
}

void showRegisters(const ShowRequest& request) {
    const ShownDraw shown(request);
    if (!request.json) {
        printRegisters(shown.event, shown.draw, request.changedOnly);
        return;
    }
    Json json = shown.head();
    json["registers"] = registersJson(shown.event, shown.draw, request.changedOnly);
    printJson(json);
}

void showDescriptors(const ShowRequest& request) {
    ShownDraw shown(request);
    const DrawResources resources = shown.run.resources(request.event, shown.draw);
    if (!request.json) {
        printProblems(resources.problems);
        for (const BoundDescriptor& bound : resources.descriptors) printBound(resources, bound);
        return;
    }
    Json json = shown.head();
    json.update({{"problems", resources.problems}, {"descriptors", Json::array()}});
    for (const BoundDescriptor& bound : resources.descriptors)
        json["descriptors"].push_back(boundJson(resources, bound));
    printJson(json);
}

void showConstants(const ShowRequest& request) {
    const bool byPlugin = request.layout && namesPlugin(*request.layout);
    if (byPlugin && !request.buffer) throw std::runtime_error("a plugin's layout is for one buffer; add --buffer N");
    const auto layout =
        request.layout && !byPlugin ? decode::parseLayout(*request.layout) : std::vector<decode::Member>{};
    ShownDraw shown(request);
    DrawResources resources = shown.run.resources(request.event, shown.draw);
    if (request.buffer >= resources.constants.size()) {
        throw std::runtime_error(fmt::format("there is no constant buffer {}; this draw has {}", *request.buffer,
                                             resources.constants.size()));
    }
    if (byPlugin) {
        std::vector<uint32_t> known;
        for (const decode::ConstantWord& word : resources.constants[*request.buffer].words) {
            if (!word.value) break;
            known.push_back(*word.value);
        }
        printPluginFields(reportedPlugins().constantLayouts, *request.layout, known, "", request.json);
        return;
    }
    Json json = shown.head();
    json.update({{"problems", resources.problems}, {"buffers", Json::array()}});
    if (!request.json) printProblems(resources.problems);
    for (uint32_t index = 0; index < resources.constants.size(); ++index) {
        inspect::ConstantBuffer& buffer = resources.constants[index];
        if (request.buffer.value_or(index) != index) continue;
        if (request.layout && (request.buffer || buffer.address)) buffer.relabel(layout);
        if (!request.json) {
            fmt::print("\nbuffer {}: {}\n", index, buffer.title());
            printConstantWords(buffer.words, "  ");
            continue;
        }
        Json words = Json::array();
        for (const decode::ConstantWord& word : buffer.words) {
            words.push_back(constantWordJson(word));
            for (const uint32_t reader : word.readers) {
                words.back()["read_at"].push_back(resources.instruction(buffer.stage, reader).offset);
            }
        }
        json["buffers"].push_back({{"index", index},
                                   {"stage", nameOf(buffer.stage)},
                                   {"name", buffer.name},
                                   {"resource", buffer.resource},
                                   {"address", buffer.address ? Json(addressText(*buffer.address)) : Json()},
                                   {"bytes", buffer.bytes},
                                   {"words", std::move(words)}});
    }
    if (request.json) printJson(json);
}

}  // namespace gpuscope::cli
