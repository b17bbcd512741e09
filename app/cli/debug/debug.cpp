// `gpuscope debug`: steps through a kernel launch, by commands from the terminal, a pipe, a file or options.
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "app/cli/command.h"
#include "app/cli/debug/console.h"
#include "app/cli/progress.h"
#include "app/cli/safe_output.h"
#include "decode/text.h"
#include "inspect/cancellation.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

using namespace decode::text;

struct Arguments {
    std::string file;
    uint64_t event = 0;
    std::optional<std::string> gpu, item;
    std::vector<std::string> scripts, commands;
    bool isInteractive = false;
    bool json = false;
};

volatile std::sig_atomic_t isInterrupted = 0;

// While it lives, Ctrl-C stops the kernel and not the debugger, and a terminal shows how far the kernel is.
class Running {
public:
    Running() : previousHandler_(std::signal(SIGINT, [](int) { isInterrupted = 1; })) { isInterrupted = 0; }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { std::signal(SIGINT, previousHandler_); }

private:
    // The share of work-groups that have run. Whatever is printed next covers it.
    bool keepsGoing(uint64_t done, uint64_t total) const {
        if (std::chrono::steady_clock::now() - start_ > std::chrono::seconds(1) && isatty(STDERR_FILENO))
            printUnescaped(fmt::format("\r{:3.0f}%\r", 100 * double(done) / double(total)));
        return !isInterrupted;
    }

    void (*previousHandler_)(int);
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    inspect::WorkWatch watch_{[this](uint64_t done, uint64_t total) { return keepsGoing(done, total); }};
};

class Interpreter {
public:
    Interpreter(inspect::Debugger& debugger, bool isJson) : console_{debugger, isJson} {
        console_.record = {{"command", nullptr}};
        showLaunch(console_);
        flush();
    }
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;
    ~Interpreter() {
        if (console_.isJson) records_.finish();
    }

    // Commands end at a line's end or at a semicolon, and a line that starts with # is a comment. Throws at the first
    // that fails.
    void run(std::string_view text) {
        for (const std::string_view line : split(text, '\n'))
            for (const std::string_view command : split(line.starts_with('#') ? "" : line, ';'))
                if (!console_.hasQuit) runOne(command);
    }

    // At a terminal, a command that fails ends nothing, and an empty line repeats the last.
    void readInput() {
        const bool isTerminal = isatty(STDIN_FILENO);
        for (std::string line, last; !console_.hasQuit; last = line) {
            if (isTerminal) fmt::print(stderr, "(gpuscope) ");
            if (!readLine(line)) return isTerminal ? fmt::print(stderr, "\n") : void();
            if (isTerminal && trim(line).empty()) line = last;
            try {
                run(line);
            } catch (const std::runtime_error& error) {
                if (!isTerminal) throw;
                fmt::print(stderr, "{}\n", error.what());
            }
        }
    }

    int status() const { return console_.foundFault ? kFoundSomething : kDone; }

private:
    static bool readLine(std::string& line) {
        constexpr size_t kLongestLine = 1 << 20;
        line.clear();
        int letter = 0;
        while ((letter = std::getchar()) != EOF && letter != '\n') {
            if (line.size() == kLongestLine) throw std::runtime_error("a line of commands is longer than 1 MiB");
            line += char(letter);
        }
        if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
        return letter != EOF || !line.empty();
    }

    void runOne(std::string_view command) {
        console_.record = {{"command", command}};
        try {
            const Running running;
            execute(console_, command);
        } catch (const std::runtime_error& error) {
            console_.record = {{"command", command}, {"error", error.what()}};
            flush();
            throw std::runtime_error(fmt::format("{}: {}", command.substr(0, 200), error.what()));
        }
        flush();
        // A shell stops its script only when the command dies of the signal.
        if (isInterrupted && !isatty(STDIN_FILENO)) std::raise(SIGINT);
    }

    void flush() {
        if (console_.isJson) records_.add(console_.record);
        std::fflush(stdout);
    }

    Console console_;
    JsonList records_;
};

inspect::Debugger openDebugger(const Arguments& arguments) {
    const auto item = arguments.item ? std::optional(inspect::parseItem(*arguments.item)) : std::nullopt;
    inspect::Session session(arguments.file);
    ReplayProgress progress("Replaying");
    const inspect::WorkWatch watch(std::ref(progress));
    session.onProgress = std::ref(progress);
    return {session, storage::EventId{arguments.event}, inspect::chipToDebugOn(session, arguments.gpu), item};
}

int run(const Arguments& arguments) {
    std::vector<std::string> texts;
    for (const std::string& path : arguments.scripts) texts.push_back(inspect::readTextFile(path));
    texts.insert(texts.end(), arguments.commands.begin(), arguments.commands.end());
    inspect::Debugger debugger = openDebugger(arguments);
    Interpreter interpreter(debugger, arguments.json);
    for (const std::string& text : texts) interpreter.run(text);
    if (texts.empty() || arguments.isInteractive) interpreter.readInput();
    return interpreter.status();
}

}  // namespace

void declareDebug(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command =
        root.subcommand("debug", "Step through a kernel's machine code, forward and backward, and profile it");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("EVENT", arguments->event, "An OpenCL launch or a GL dispatch").required();
    command
        .option("--gpu", arguments->gpu,
                "pitcairn, hawaii, polaris10 or vega10; by default that of the newest run, or polaris10")
        .valueName("CHIP");
    command.option("--item", arguments->item, "The global id of the work-item to follow; by default the first")
        .valueName("X,Y,Z");
    command.option("-x,--script", arguments->scripts, "Run the commands in this file, and not those of standard input")
        .valueName("FILE");
    command
        .option("-e,--eval", arguments->commands, "Run this command, likewise and after any script; 'help' lists them")
        .valueName("COMMAND");
    command.flag("-i,--interactive", arguments->isInteractive, "After those, read standard input too");
    command.flag("--json", arguments->json,
                 "Print JSON: a list with an object for the launch and one for each command");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
