// What may stand at the cursor. The scripts in packaging/ only pass the words here, and the answer to their shell.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/help/help.h"
#include "decode/chips/chip.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

const OptionDescription* optionNamed(const CommandDescription& command, std::string_view name) {
    const auto found = std::ranges::find_if(
        command.options, [&](const OptionDescription& option) { return std::ranges::count(option.names, name) > 0; });
    return found == command.options.end() ? nullptr : &*found;
}

// The one that follows so many positional arguments.
const OptionDescription* positionalAfter(const CommandDescription& command, size_t given) {
    for (const OptionDescription& option : command.options)
        if (option.isPositional() && (option.repeats || given-- == 0)) return &option;
    return nullptr;
}

void offer(std::string_view word, std::string_view help) { fmt::print("{}\t{}\n", word, help); }

void offerValues(const CommandDescription& root, const OptionDescription& option) {
    if (decode::text::isAnyOf(option.value, {"FILE", "INPUT", "PNG", "PICTURE", "DUMP", "WORDS", "A", "B"}))
        return fmt::print("files\n");
    if (option.value == "DIR") return fmt::print("folders\n");
    fmt::print("words\n");
    for (const std::string& choice : option.choices) offer(choice, "");
    if (option.value == "CHIP")
        for (const decode::Chip& chip : decode::virtualChips()) offer(chip.name, chip.product);
    if (option.isPositional() && option.value == "COMMAND")
        for (const CommandDescription& command : root.commands) offer(command.name, command.summary);
}

}  // namespace

void printCompletions(const CommandDescription& root, std::span<const std::string> words) {
    const CommandDescription* command = &root;
    const OptionDescription* awaitingValue = nullptr;
    size_t positionals = 0;
    bool optionsHaveEnded = false;
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const bool isLast = i + 1 == words.size(), isOption = word.starts_with('-') && !optionsHaveEnded;
        const OptionDescription* positional = positionalAfter(*command, positionals);
        if (awaitingValue) {
            if (isLast) return offerValues(root, *awaitingValue);
            if (word != "=") awaitingValue = nullptr;  // A word of its own in bash.
        } else if (isOption && isLast) {
            fmt::print("words\n");
            for (const OptionDescription& option : command->options)
                for (const std::string& name : option.names) offer(name, option.help);
            return offer("--help", "Describe this command");
        } else if (isOption) {
            const OptionDescription* option = optionNamed(*command, word);
            if (option && !option->value.empty()) awaitingValue = option;
            optionsHaveEnded = word == "--";
        } else if (positional && positional->isProgram()) {
            return fmt::print("program {}\n", i + 1);
        } else if (isLast && positional) {
            return offerValues(root, *positional);
        } else if (const CommandDescription* inner = command->find(word); inner && !isLast) {
            command = inner;
        } else if (isLast || (word != ":" && words[i - (i > 0)] != ":")) {  // Bash also splits FILE:EVENT.
            ++positionals;
        }
    }
    fmt::print("words\n");
    for (const CommandDescription& inner : command->commands) offer(inner.name, inner.summary);
}

}  // namespace gpuscope::cli
