// `gpuscope uses`: one resource's life.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/with_progress.h"
#include "inspect/session/call_text.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file, resource;
    bool json = false;
};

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

void declareUses(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("uses", "List the events that read or write a resource");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("RESOURCE", arguments->resource, "An id from 'show state'").required();
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] {
        printUses(*arguments);
        return kDone;
    });
}

}  // namespace gpuscope::cli
