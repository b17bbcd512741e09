// The command reference, as a man page and as docs/commands.md.
#include <fmt/core.h>

#include <algorithm>

#include "app/cli/help/help.h"

namespace gpuscope::cli {
namespace {

struct Entry {
    std::string_view term, meaning;
};

struct Section {
    std::string_view title, heading;
    std::vector<Entry> entries;
};

std::vector<Section> closingSections() {
    return {
        {"Exit status",
         "Status",
         {{"0", "Done"},
          {"1", "A verification, check or comparison found something"},
          {"2", "Bad usage or input; standard error has the cause"},
          {"any", "capture and run pass on the program's status, or 128 plus the signal that killed it"}}},
        {"Environment",
         "Variable",
         {{"GPUSCOPE_PLUGIN_PATH", "More folders of plugins: absolute paths, separated by colons"},
          {"GPUSCOPE_UNCONFINED", "With 1, replays and compilers may write files and open sockets"},
          {"GPUSCOPE_VGPU_INSTRUCTION_LIMIT", "How many instructions a work-group may run on a virtual chip"},
          {"TMPDIR", "Where scratch files go"}}},
        {"Files",
         "Path",
         {{"~/.local/share/gpuscope/plugins", "Your plugins; XDG_DATA_HOME moves it"},
          {"~/.cache/gpuscope", "Builds of kernels and shaders, which may be deleted; XDG_CACHE_HOME moves it"},
          {"~/.config/gpuscope", "The GUI's layouts and settings"},
          {"PREFIX/share/doc/gpuscope", "The manual and the examples' sources"}}},
    };
}

// The commands that do something, in the order of --help.
std::vector<const CommandDescription*> leavesOf(const CommandDescription& command) {
    if (command.commands.empty()) return {&command};
    std::vector<const CommandDescription*> leaves;
    for (const CommandDescription& inner : command.commands)
        std::ranges::copy(leavesOf(inner), std::back_inserter(leaves));
    return leaves;
}

std::string_view titleOf(const CommandDescription& command) {
    return std::string_view(command.path).substr(command.path.find(' ') + 1);
}

std::string escaped(std::string_view text, std::initializer_list<std::pair<char, std::string_view>> escapes) {
    std::string result;
    for (const char letter : text) {
        const auto* escape = std::ranges::find(escapes, letter, &std::pair<char, std::string_view>::first);
        result += escape == escapes.end() ? std::string_view(&letter, 1) : escape->second;
    }
    return result;
}

// A line that starts with a dot would be a request.
std::string roff(std::string_view text) {
    return "\\&" + escaped(text, {{'\\', "\\e"},
                                  {'-', "\\-"},
                                  {'\'', "\\(aq"},
                                  {'`', "\\(ga"},
                                  {'"', "\\(dq"},
                                  {'~', "\\(ti"},
                                  {'^', "\\(ha"}});
}

void printManEntry(std::string_view term, std::string_view meaning) {
    fmt::print(".TP\n\\fB{}\\fR\n{}.\n", roff(term), roff(meaning));
}

void printMarkdownRow(std::string_view term, std::string_view meaning) {
    fmt::print("| `{}` | {} |\n", escaped(term, {{'|', "\\|"}}),
               escaped(meaning, {{'|', "\\|"}, {'*', "\\*"}, {'<', "\\<"}}));
}

}  // namespace

void printManPage(const CommandDescription& root) {
    fmt::print(".TH GPUSCOPE 1 \"\" \"gpuscope " GPUSCOPE_VERSION "\"\n.nh\n.ad l\n");
    fmt::print(".SH NAME\ngpuscope \\- GPU resource and shader debugger\n.SH SYNOPSIS\n.nf\n");
    for (const CommandDescription* command : leavesOf(root)) fmt::print("{}\n", roff(command->usage()));
    fmt::print(".fi\n.SH DESCRIPTION\n{}.\n", roff(root.summary));
    fmt::print("Virtual Radeons run under the machine's own Mesa, so no GPU is needed.\n.SH COMMANDS\n");
    for (const CommandDescription* command : leavesOf(root)) {
        fmt::print(".SS \"{}\"\n{}.\n", roff(command->usage()), roff(command->summary));
        for (const OptionDescription& option : command->options) printManEntry(option.label(), option.explanation());
    }
    for (const Section& section : closingSections()) {
        std::string title(section.title);
        std::ranges::transform(title, title.begin(), [](char letter) { return char(std::toupper(letter)); });
        fmt::print(".SH {}\n", title);
        for (const auto& [term, meaning] : section.entries) printManEntry(term, meaning);
    }
}

void printMarkdownReference(const CommandDescription& root) {
    fmt::print("# Command reference\n\n`gpuscope help --as markdown` writes this page; `man gpuscope` has the same. ");
    fmt::print("A value in parentheses is the default.\n\n| Command | Does |\n|---|---|\n");
    for (const CommandDescription* command : leavesOf(root))
        fmt::print("| [`{}`](#{}) | {} |\n", titleOf(*command), escaped(titleOf(*command), {{' ', "-"}}),
                   command->summary);
    for (const CommandDescription* command : leavesOf(root)) {
        fmt::print("\n## {}\n\n    {}\n\n{}.\n\n| Argument | Meaning |\n|---|---|\n", titleOf(*command),
                   command->usage(), command->summary);
        for (const OptionDescription& option : command->options) printMarkdownRow(option.label(), option.explanation());
    }
    for (const Section& section : closingSections()) {
        fmt::print("\n## {}\n\n| {} | Meaning |\n|---|---|\n", section.title, section.heading);
        for (const auto& [term, meaning] : section.entries) printMarkdownRow(term, meaning);
    }
}

}  // namespace gpuscope::cli
