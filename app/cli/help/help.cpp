// `gpuscope help`: the description of the commands, for people and for shells.
#include "app/cli/help/help.h"

#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "decode/text.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::vector<std::string> path;
    std::optional<std::string> format;
    bool completes = false, json = false;
};

Json toJson(const CommandDescription& command) {
    Json json = {{"name", command.name},
                 {"summary", command.summary},
                 {"usage", command.usage()},
                 {"options", Json::array()},
                 {"commands", Json::array()}};
    for (const OptionDescription& option : command.options)
        json["options"].push_back({{"names", option.names},
                                   {"value", option.value},
                                   {"choices", option.choices},
                                   {"help", option.help},
                                   {"required", option.isRequired},
                                   {"repeats", option.repeats}});
    for (const CommandDescription& inner : command.commands) json["commands"].push_back(toJson(inner));
    return json;
}

std::vector<std::string> typedWords() {
    const std::string input = inspect::readInputFile("-");
    std::vector<std::string> words;
    for (std::string_view rest = input; !rest.empty();) words.emplace_back(decode::text::takeUntil(rest, '\n'));
    if (words.empty()) words.emplace_back();
    return words;
}

int help(const CommandDescription& root, const Arguments& arguments) {
    if ((arguments.format || arguments.completes) && (arguments.json || !arguments.path.empty()))
        throw std::runtime_error("--as and --complete cover all commands, and take neither a command nor --json");
    const CommandDescription* command = &root;
    for (const std::string& name : arguments.path) {
        command = command->find(name);
        if (!command)
            throw std::runtime_error(fmt::format("there is no command '{}'; 'gpuscope help' lists them", name));
    }
    if (arguments.completes)
        printCompletions(root, typedWords());
    else if (arguments.format)
        (arguments.format == "man" ? printManPage : printMarkdownReference)(root);
    else if (arguments.json)
        printJson(toJson(*command));
    else
        fmt::print("{}", command->helpText());
    return kDone;
}

}  // namespace

void declareHelp(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("help", "Describe a command, or write the whole reference");
    command.option("COMMAND", arguments->path, "With none, the list of commands");
    command.option("--as", arguments->format, "Write the reference in this format").oneOf({"man", "markdown"});
    command.flag("--complete", arguments->completes,
                 "For shells: read the words typed so far, one a line, and print what may complete the last");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([root, arguments] { return help(root.describe(), *arguments); });
}

}  // namespace gpuscope::cli
