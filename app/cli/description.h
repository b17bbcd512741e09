// What the commands declared, as plain values. Help, the man page, the reference and completion are made from it.
#pragma once

#include <string>
#include <vector>

namespace gpuscope::cli {

struct OptionDescription {
    std::vector<std::string> names;  // "-o" and "--output"; none for a positional argument.
    std::string value;               // What the value is called; empty for a flag.
    std::vector<std::string> choices;
    std::string help;
    bool isRequired = false;
    bool repeats = false;

    bool isPositional() const { return names.empty(); }
    // All that follows it on the command line is the program's.
    bool isProgram() const { return isPositional() && value == "PROGRAM"; }
    // "-o, --output FILE".
    std::string label() const;
    // The help, with the choices and whether it repeats.
    std::string explanation() const;
};

struct CommandDescription {
    std::string name;  // "address".
    std::string path;  // "gpuscope tile address".
    std::string summary;
    std::vector<OptionDescription> options;
    std::vector<CommandDescription> commands;

    const CommandDescription* find(std::string_view command) const;
    std::string usage() const;
    // What --help prints.
    std::string helpText() const;
};

}  // namespace gpuscope::cli
