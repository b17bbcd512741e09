// Declares commands and their arguments. It hides CLI11, whose header would triple each command's build time.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace gpuscope::cli {

constexpr int kDone = 0;
constexpr int kFoundSomething = 1;
constexpr int kBadInput = 2;

struct CommandDescription;

class Option {
public:
    explicit Option(CLI::Option* option) : option_(option) {}

    Option required() const;
    Option oneOf(const std::vector<std::string>& choices) const;
    // What help calls the value, in place of N or TEXT. Completion knows FILE, DIR and CHIP.
    Option valueName(const std::string& name) const;

private:
    CLI::Option* option_;
};

class Command {
public:
    Command(CLI::App* app, int* status) : app_(app), status_(status) {}

    Command subcommand(const std::string& name, const std::string& description) const;

    // A name with no dash is positional. T is std::string, uint32_t, uint64_t or double, an optional of one of these,
    // or a vector of strings. `value` must outlive the parse: keep it in a shared_ptr that the action holds.
    template <class T>
    Option option(const std::string& name, T& value, const std::string& help) const;
    Option flag(const std::string& name, bool& value, const std::string& help) const;

    // The action returns the exit status. An exception that leaves it is printed, and gives kBadInput.
    void action(std::function<int()> run) const;

    CommandDescription describe() const;

private:
    CLI::App* app_;
    int* status_;
};

int runCommandLine(int argc, char** argv, void (*declare)(const Command& root));

}  // namespace gpuscope::cli
