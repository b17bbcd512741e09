#include "app/cli/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "decode/text.h"

namespace gpuscope::cli {
namespace {

// One entry of --help: its label, and beside it the text, broken between words.
std::string entry(std::string_view label, std::string_view text, size_t column) {
    constexpr size_t kWidth = 100;
    std::string lines, line = fmt::format("  {:{}}", label, column - 3);
    for (const std::string_view word : decode::text::split(text, ' ')) {
        const bool isLabelInTheWay = lines.empty() && line.size() == label.size() + 2 && line.size() + 2 > column;
        if (isLabelInTheWay || line.size() + 1 + word.size() > kWidth)
            lines += std::exchange(line, std::string(column - 1, ' ')) + '\n';
        (line += ' ') += word;
    }
    return lines + line + '\n';
}

}  // namespace

std::string OptionDescription::label() const {
    return isPositional() ? value : fmt::format("{}{}{}", fmt::join(names, ", "), value.empty() ? "" : " ", value);
}

std::string OptionDescription::explanation() const {
    std::string text = help;
    if (!choices.empty()) text += fmt::format(". One of: {}", fmt::join(choices, ", "));
    if (repeats && !isPositional() && !decode::text::contains(help, "repeated")) text += ". May be repeated";
    return text;
}

const CommandDescription* CommandDescription::find(std::string_view command) const {
    const auto found = std::ranges::find(commands, command, &CommandDescription::name);
    return found == commands.end() ? nullptr : &*found;
}

std::string CommandDescription::usage() const {
    if (!commands.empty()) return path + " COMMAND ...";
    std::string positional, named, optional, program;
    for (const OptionDescription& option : options) {
        const char* more = option.repeats ? "..." : "";
        if (option.isProgram())
            program = " -- PROGRAM [ARG]...";
        else if (option.isPositional())
            positional += fmt::format(fmt::runtime(option.isRequired ? " {}{}" : " [{}]{}"), option.value, more);
        else if (option.isRequired)
            named += fmt::format(" {} {}", option.names.front(), option.value);
        else
            optional = " [OPTION]...";
    }
    return path + positional + named + optional + program;
}

std::string CommandDescription::helpText() const {
    constexpr size_t kCommandColumn = 15, kOptionColumn = 28;
    std::string text = fmt::format("Usage: {}\n{}.\n\n", usage(), summary);
    for (const CommandDescription& command : commands) text += entry(command.name, command.summary, kCommandColumn);
    for (const OptionDescription& option : options)
        text += entry(option.label(), option.explanation(), commands.empty() ? kOptionColumn : kCommandColumn);
    if (!commands.empty()) text += fmt::format("\n'{} COMMAND --help' describes one.\n", path);
    return text;
}

}  // namespace gpuscope::cli
