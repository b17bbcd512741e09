// `gpuscope messages`: the errors, debug messages and build logs of a capture's calls.
#include "inspect/draws/observations.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/with_progress.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file;
    bool json = false;
};

// Indents each line, and keeps the program's control characters from the terminal.
std::string indented(const std::string& text) {
    std::string out = text.empty() ? "" : "\n    ";
    for (const char c : text) out += c == '\n' ? "\n    " : std::string(1, std::iscntrl(uint8_t(c)) ? ' ' : c);
    return out;
}

int printMessages(const Arguments& arguments) {
    inspect::Session session(arguments.file);
    const auto messages = withProgress(session, [&] { return inspect::collectMessages(session); });
    JsonList list;
    for (const inspect::CallMessage& message : messages) {
        const char* kind = replay::kMessageKindNames[size_t(message.kind)];
        if (arguments.json)
            list.add({{"call", message.call},
                      {"event", message.event ? Json(*message.event) : Json()},
                      {"function", message.function},
                      {"kind", kind},
                      {"error", message.isError},
                      {"code", message.code},
                      {"text", message.text}});
        else
            fmt::print("{}call {}, {}: {}{}\n",
                       message.event ? fmt::format("event {}, ", uint64_t(*message.event)) : "", message.call,
                       message.function, message.code.empty() ? kind : message.code, indented(message.text));
    }
    if (arguments.json)
        list.finish();
    else if (messages.empty())
        fmt::print("No errors, debug messages or build logs.\n");
    return std::ranges::any_of(messages, &inspect::CallMessage::isError) ? kFoundSomething : kDone;
}

}  // namespace

void declareMessages(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command messages = root.subcommand("messages", "List API errors, debug messages and build logs");
    messages.option("FILE", arguments->file, "The capture").required();
    messages.flag("--json", arguments->json, "Print JSON");
    messages.action([arguments] { return printMessages(*arguments); });
}

}  // namespace gpuscope::cli
