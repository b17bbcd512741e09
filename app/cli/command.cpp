#include "app/cli/command.h"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdint>
#include <optional>

namespace gpuscope::cli {

Option Option::required() const { return Option(option_->required()); }

Option Option::oneOf(const std::vector<std::string>& choices) const {
    return Option(option_->transform(CLI::IsMember(choices, CLI::ignore_case)));
}

Option Option::valueName(const std::string& name) const { return Option(option_->type_name(name)); }

Command Command::subcommand(const std::string& name, const std::string& description) const {
    app_->require_subcommand(1);
    CLI::App* added = app_->add_subcommand(name, description);
    added->require_subcommand(0, 0);
    return {added, status_};
}

template <class T>
Option Command::option(const std::string& name, T& value, const std::string& help) const {
    CLI::Option* added = app_->add_option(name, value, help);
    // One value for each use of a repeated option, so that it cannot swallow the positional arguments.
    if (name.starts_with('-')) added->allow_extra_args(false);
    return Option(added);
}

template Option Command::option(const std::string&, std::string&, const std::string&) const;
template Option Command::option(const std::string&, uint32_t&, const std::string&) const;
template Option Command::option(const std::string&, uint64_t&, const std::string&) const;
template Option Command::option(const std::string&, double&, const std::string&) const;
template Option Command::option(const std::string&, std::optional<std::string>&, const std::string&) const;
template Option Command::option(const std::string&, std::optional<uint32_t>&, const std::string&) const;
template Option Command::option(const std::string&, std::optional<uint64_t>&, const std::string&) const;
template Option Command::option(const std::string&, std::optional<double>&, const std::string&) const;
template Option Command::option(const std::string&, std::vector<std::string>&, const std::string&) const;

Option Command::flag(const std::string& name, bool& value, const std::string& help) const {
    return Option(app_->add_flag(name, value, help));
}

void Command::action(std::function<int()> run) const {
    app_->callback([status = status_, run = std::move(run)] { *status = run(); });
}

int runCommandLine(int argc, char** argv, void (*declare)(const Command& root)) {
    CLI::App app("Captures OpenGL and OpenCL programs and links each call to its packets, descriptors and code.",
                 "gpuscope");
    app.set_version_flag("--version", "gpuscope " GPUSCOPE_VERSION);
    int status = kDone;
    try {
        declare(Command(&app, &status));
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() != 0 && app.get_subcommands().empty()) {
            fmt::print(stderr, "{}",
                       argc > 1 ? fmt::format("gpuscope: there is no command '{}'; --help lists them\n", argv[1])
                                : app.help());
            return kBadInput;
        }
        return app.exit(error) == 0 ? kDone : kBadInput;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        fmt::print(stderr, "gpuscope: {}\n", error.what());
        return kBadInput;
    }
    return status;
}

}  // namespace gpuscope::cli
