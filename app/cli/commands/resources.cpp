// `gpuscope export` and `gpuscope uses`: one resource's contents, and its life.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/with_progress.h"
#include "inspect/image/contents_image.h"
#include "inspect/session/call_text.h"
#include "inspect/session/session.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file, resource, output;
    uint64_t event = 0;
    uint32_t level = 0;
    std::optional<uint32_t> sample;
    bool before = false, json = false;
};

bool isTarget(const replay::Binding& binding) {
    return binding.role >= replay::Role::ColorTarget && binding.role <= replay::Role::StencilTarget;
}

// Besides its id, a resource answers to its label, to the name that it is bound to, and to "color" or "depth".
const replay::Binding* findBinding(const replay::EventState& state, const std::string& name) {
    const auto found = std::ranges::find_if(state.bindings, [&](const replay::Binding& binding) {
        return binding.resource.id == name || binding.name == name || binding.resource.label == name ||
               (name == "color" && binding.role == replay::Role::ColorTarget) ||
               (name == "depth" && binding.role == replay::Role::DepthTarget);
    });
    return found == state.bindings.end() ? nullptr : &*found;
}

void exportResource(inspect::Session& session, const Arguments& arguments) {
    if (std::filesystem::exists(arguments.output))
        throw std::runtime_error(fmt::format("{} exists already; remove it or choose another name", arguments.output));
    const storage::EventId event{arguments.event};
    const replay::Binding* binding = findBinding(session.state(event), arguments.resource);
    const std::string id = binding ? binding->resource.id : arguments.resource;
    const auto contents = session.contents(
        event, {id, arguments.level, arguments.sample ? int32_t(std::min(*arguments.sample, 1024u)) : -1},
        arguments.before ? inspect::When::Before : inspect::When::After);
    inspect::exportContents(
        *contents, arguments.output,
        (binding && isTarget(*binding)) || id.starts_with("window:") || id.starts_with("renderbuffer:"));
}

void printUses(const Arguments& arguments) {
    inspect::Session session(arguments.file);
    const auto uses = withProgress(session, [&] { return session.uses(arguments.resource); });
    if (uses.empty())
        throw std::runtime_error(
            fmt::format("no event uses {}; 'show state' gives the ids of an event's resources", arguments.resource));
    inspect::CallPrinter printer(session.file());
    std::optional<JsonList> list;
    if (arguments.json) list.emplace();
    for (const replay::ResourceUse& use : uses) {
        const std::string text = printer.line(session.event(storage::EventId{use.event}).call);
        list ? list->add({{"event", use.event}, {"reads", use.reads}, {"writes", use.writes}, {"text", text}})
             : fmt::print("{:>7}  {}{}  {}\n", use.event, use.reads ? 'r' : '-', use.writes ? 'w' : '-', text);
    }
    if (list) list->finish();
}

}  // namespace

void declareResources(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command save = root.subcommand("export", "Save a buffer, texture or target as it is at an event");
    save.option("FILE", arguments->file, "The capture").required();
    save.option("EVENT", arguments->event, "Its number, as 'events' lists it").required();
    save.option("RESOURCE", arguments->resource, "An id, name or label from 'show state', or color or depth")
        .required();
    save.option("-o,--output", arguments->output, "A new .png, .exr, .dds or .raw file").valueName("FILE").required();
    save.flag("--before", arguments->before, "As it was before the event, not after");
    save.option("--level", arguments->level, "The mip level").valueName("N");
    save.option("--sample", arguments->sample, "One sample, not the resolved picture").valueName("N");
    save.action([arguments] {
        inspect::Session session(arguments->file);
        withProgress(session, [&] { exportResource(session, *arguments); });
        return kDone;
    });

    const Command uses = root.subcommand("uses", "List the events that read or write a resource");
    uses.option("FILE", arguments->file, "The capture").required();
    uses.option("RESOURCE", arguments->resource, "An id from 'show state'").required();
    uses.flag("--json", arguments->json, "Print JSON");
    uses.action([arguments] {
        printUses(*arguments);
        return kDone;
    });
}

}  // namespace gpuscope::cli
