#include "app/cli/show/show.h"

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/with_progress.h"

namespace gpuscope::cli {
namespace {

struct Section {
    const char* name;
    void (*show)(const ShowRequest& request);
};

constexpr Section kSections[] = {
    {"state", showState},
    {"mesh", showMesh},
    {"packets", showPackets},
    {"registers", showRegisters},
    {"descriptors", showDescriptors},
    {"constants", showConstants},
    {"texture", showTexture},
    {"source", showSource},
    {"nir", showNir},
    {"isa", showIsa},
    {"usage", showUsage},
    {"ranges", showRanges},
};

struct Arguments : ShowOptions {
    std::string file, section;
    uint64_t event = 0;
};

int run(const Arguments& arguments) {
    inspect::Session session(arguments.file);
    const Section* section =
        std::ranges::find_if(kSections, [&](const Section& known) { return known.name == arguments.section; });
    session.needsOnlyState = section->show != showTexture;
    const ShowRequest request{arguments, session, session.event(storage::EventId{arguments.event})};
    withProgress(session, [&] { section->show(request); });
    return kDone;
}

}  // namespace

void declareShow(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    std::vector<std::string> names;
    for (const Section& section : kSections) names.emplace_back(section.name);
    const Command command = root.subcommand("show", "Show one aspect of an event");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("EVENT", arguments->event, "Its number, as 'events' lists it").required();
    command.option("SECTION", arguments->section, "What to show").required().oneOf(names);
    command
        .option("--gpu", arguments->gpu,
                "The run, by its chip, or its name or number in 'info' (the newest on a Radeon)")
        .valueName("CHIP");
    command.option("--draw", arguments->draw, "Which hardware draw; for mesh, which of a multi-draw").valueName("N");
    command.flag("--changed", arguments->changedOnly, "registers: only those changed since the draw before");
    command.option("--buffer", arguments->buffer, "constants: only this buffer").valueName("N");
    command.option("--layout", arguments->layout, "constants: name the words by these declarations, or this plugin");
    command.flag("--describe", arguments->describesOpcodes, "isa: say what each opcode does");
    command.option("--instance", arguments->instance, "mesh: which instance").valueName("N");
    command.option("--rows", arguments->rows, "mesh: how many vertices to list (1000)").valueName("N");
    command.flag("--json", arguments->json, "Print JSON");
    arguments->texture.declare(command);
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
