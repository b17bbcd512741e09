#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ostream>
#include <stdexcept>

#include "tests/support/files.h"

namespace gpuscope::test {

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "status " << outcome.status << "\nstdout:\n" << outcome.out << "\nstderr:\n" << outcome.err;
}

Outcome run(const std::vector<std::string>& command, const RunOptions& options) {
    const TempFolder folder;
    const std::string in = folder.write("in", options.input), out = folder.path("out"), err = folder.path("err");
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);

    std::vector<std::string> words = {"env"};
    words.insert(words.end(), options.environment.begin(), options.environment.end());
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    pid_t child = 0;
    const int failure = posix_spawnp(&child, "env", &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure) throw std::runtime_error("cannot start " + command.front());
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), readFile(out), readFile(err)};
}

Outcome gpuscope(std::vector<std::string> arguments, const RunOptions& options) {
    arguments.insert(arguments.begin(), buildPath("bin/gpuscope"));
    return run(arguments, options);
}

}  // namespace gpuscope::test
