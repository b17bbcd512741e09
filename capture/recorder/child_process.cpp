#include "capture/recorder/child_process.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace gpuscope::capture {
namespace {

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environmentOf(const Launch& launch) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry; ++entry)
        if (!launch.environment.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
    for (const auto& [name, value] : launch.environment)
        if (value) entries.push_back(name + "=" + *value);
    return entries;
}

}  // namespace

void Launch::prepend(const std::string& variable, const std::string& item) {
    const char* inherited = std::getenv(variable.c_str());
    const std::string rest = environment.try_emplace(variable, inherited ? inherited : "").first->second.value_or("");
    environment[variable] = rest.empty() ? item : item + ":" + rest;
}

void Launch::preload(const std::string& library) {
    // LD_PRELOAD takes a space for a separator, and the search path does not.
    const size_t name = library.find(' ') == std::string::npos ? 0 : library.rfind('/') + 1;
    if (name) prepend("LD_LIBRARY_PATH", library.substr(0, name));
    prepend("LD_PRELOAD", library.substr(name));
}

ExitStatus ExitStatus::fromWait(int status) {
    return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)} : ExitStatus{.code = WEXITSTATUS(status)};
}

std::string ExitStatus::describe() const {
    if (!signal) return fmt::format("exited with status {}", code);
    const char* name = sigabbrev_np(signal);
    return name ? fmt::format("was killed by SIG{}", name) : fmt::format("was killed by signal {}", signal);
}

int spawn(const Launch& launch) {
    if (launch.command.empty()) throw LaunchError("no program was named");
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const auto& [theirs, ours] : launch.descriptors) posix_spawn_file_actions_adddup2(&files, ours, theirs);
    const std::vector<std::string> environment = environmentOf(launch);
    pid_t pid = 0;
    const int error = posix_spawnp(&pid, launch.command[0].c_str(), &files, nullptr, pointersTo(launch.command).data(),
                                   pointersTo(environment).data());
    posix_spawn_file_actions_destroy(&files);
    if (error) throw LaunchError(fmt::format("cannot run {}: {}", launch.command[0], std::strerror(error)));
    return pid;
}

ExitStatus waitFor(int pid) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return ExitStatus::fromWait(status);
}

}  // namespace gpuscope::capture
