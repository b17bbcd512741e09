#include "app/cli/command.h"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdint>
#include <cstring>
#include <optional>

#include "app/cli/description.h"
#include "app/cli/safe_output.h"
#include "decode/text.h"

namespace gpuscope::cli {
namespace {

using namespace decode::text;

// CLI11 takes "[a,b]" for a list of two, even among a program's arguments. A last byte that no argument has hides it.
std::string shielded(const std::string& word) { return word.ends_with(']') ? word + '\0' : word; }

std::string unshielded(std::string text) {
    std::erase(text, '\0');
    return text;
}

// CLI11 would wrap -1 around, and read 010 as octal.
std::string wholeNumber(std::string text) {
    if (text.empty() || !isDigit(text[0])) throw CLI::ValidationError(fmt::format("'{}' is no whole number", text));
    while (text.size() > 1 && text[0] == '0' && isDigit(text[1])) text.erase(0, 1);
    return text;
}

template <class T, class... Any>
constexpr bool kHolds = ((std::is_same_v<T, Any> || std::is_same_v<T, std::optional<Any>>) || ...);

OptionDescription descriptionOf(const CLI::Option& option) {
    OptionDescription described{.help = option.get_description(),
                                .isRequired = option.get_required(),
                                .repeats = option.get_expected_max() > 1};
    for (const std::string& name : option.get_snames()) described.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) described.names.push_back("--" + name);
    // CLI11 appends what the validators say of themselves to the type's name.
    const std::string type = option.get_type_name();
    for (const std::string_view choice : split(after(type, ":{").substr(0, after(type, ":{").find('}')), ','))
        described.choices.emplace_back(choice);
    if (option.get_positional())
        described.value = option.get_name(true);
    else if (option.get_items_expected_max() > 0)
        described.value = type.substr(0, type.find(":{"));
    return described;
}

CommandDescription descriptionOf(const CLI::App& app) {
    CommandDescription described{.name = app.get_name(), .path = app.get_name(), .summary = app.get_description()};
    for (const CLI::App* parent = app.get_parent(); parent; parent = parent->get_parent())
        described.path.insert(0, parent->get_name() + " ");
    for (const CLI::Option* option : app.get_options())
        if (option != app.get_help_ptr()) described.options.push_back(descriptionOf(*option));
    std::ranges::stable_partition(described.options, &OptionDescription::isPositional);
    for (const CLI::App* command : app.get_subcommands({})) described.commands.push_back(descriptionOf(*command));
    return described;
}

// The innermost command that the arguments name.
const CLI::App& namedCommand(const CLI::App& app) {
    return app.get_subcommands().empty() ? app : namedCommand(*app.get_subcommands().front());
}

void printUsageError(const CLI::App& app, const CLI::ParseError& error) {
    const CommandDescription command = descriptionOf(app);
    if (command.commands.empty())
        fmt::print(stderr, "gpuscope: {}\nUsage: {}\n'{} --help' lists the options.\n", error.what(), command.usage(),
                   command.path);
    else if (app.remaining().empty())
        fmt::print(stderr, "{}", command.helpText());
    else
        fmt::print(stderr, "gpuscope: there is no command '{}'; '{} --help' lists them\n",
                   unshielded(app.remaining().front()), command.path);
}

}  // namespace

Option Option::required() const { return Option(option_->required()); }

Option Option::oneOf(const std::vector<std::string>& choices) const {
    if (option_->get_type_name() == "TEXT") option_->type_name("NAME");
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
    CLI::Option* added = app_->add_option(name, value, help)->transform(unshielded);
    if (kHolds<T, uint32_t, uint64_t>) added->transform(wholeNumber);
    added->type_name(kHolds<T, uint32_t, uint64_t, double> ? "N" : "TEXT");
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

CommandDescription Command::describe() const { return descriptionOf(*app_); }

int runCommandLine(int argc, char** argv, void (*declare)(const Command& root)) {
    escapeControlCharacters();
    CLI::App app("Capture OpenGL and OpenCL programs, and link each call to its packets, descriptors and code",
                 "gpuscope");
    app.set_version_flag("--version", "gpuscope " GPUSCOPE_VERSION)->description("Print the version");
    std::vector<std::string> reversed;
    for (int i = argc - 1; i > 0; --i) reversed.push_back(shielded(argv[i]));
    int status = kDone;
    try {
        declare(Command(&app, &status));
        app.parse(reversed);
    } catch (const CLI::CallForHelp&) {
        fmt::print("{}", descriptionOf(namedCommand(app)).helpText());
    } catch (const CLI::CallForVersion& version) {
        fmt::print("{}\n", version.what());
    } catch (const CLI::ParseError& error) {
        printUsageError(namedCommand(app), error);
        return kBadInput;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        fmt::print(stderr, "gpuscope: {}\n",
                   dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what());
        return kBadInput;
    }
    const int error = flushOutput();
    if (!error) return status;
    fmt::print(stderr, "gpuscope: cannot write the output: {}\n", std::strerror(error));
    return kBadInput;
}

}  // namespace gpuscope::cli
