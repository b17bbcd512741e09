// `gpuscope export`: one resource's contents at an event.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/with_progress.h"
#include "inspect/image/contents_image.h"
#include "inspect/session/session.h"
#include "replay/protocol/targets.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file, resource, output;
    uint64_t event = 0;
    uint32_t level = 0;
    std::optional<uint32_t> sample;
    bool before = false;
};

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
    inspect::exportContents(*contents, arguments.output, replay::isBottomUp(id, binding));
}

}  // namespace

void declareExport(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("export", "Save a buffer, texture or target as it is at an event");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("EVENT", arguments->event, "Its number, as 'events' lists it").required();
    command.option("RESOURCE", arguments->resource, "An id, name or label from 'show state', or color or depth")
        .required();
    command.option("-o,--output", arguments->output, "A new .png, .exr, .dds or .raw file")
        .valueName("FILE")
        .required();
    command.flag("--before", arguments->before, "As it was before the event, not after");
    command.option("--level", arguments->level, "The mip level").valueName("N");
    command.option("--sample", arguments->sample, "One sample, not the resolved picture").valueName("N");
    command.action([arguments] {
        inspect::Session session(arguments->file);
        withProgress(session, [&] { exportResource(session, *arguments); });
        return kDone;
    });
}

}  // namespace gpuscope::cli
