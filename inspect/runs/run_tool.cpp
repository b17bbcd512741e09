#include "inspect/runs/run_tool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <csignal>

#include "capture/recorder/file_descriptor.h"
#include "inspect/cancellation.h"
#include "inspect/input_file.h"

namespace gpuscope::inspect {

using capture::FileDescriptor;

ToolResult runTool(capture::Launch launch, std::chrono::seconds limit) {
    const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const FileDescriptor out(memfd_create("out", MFD_CLOEXEC));
    const FileDescriptor err(memfd_create("err", MFD_CLOEXEC));
    launch.descriptors.insert({{0, nothing.get()}, {1, out.get()}, {2, err.get()}});
    const int pid = capture::spawn(launch);
    const FileDescriptor process(int(syscall(SYS_pidfd_open, pid, 0)));
    pollfd ended{process.get(), POLLIN, 0};
    constexpr int kPatience = 50;  // Milliseconds between looks at the clock and at the watch.
    const auto deadline = std::chrono::steady_clock::now() + limit;
    bool isLate = false;
    while (process && poll(&ended, 1, kPatience) <= 0) {
        isLate = std::chrono::steady_clock::now() > deadline;
        if (isLate || isCancelled()) kill(pid, SIGKILL);
    }
    const capture::ExitStatus status = capture::waitFor(pid);
    throwIfCancelled();
    if (isLate) throw std::runtime_error(fmt::format("{} did not end within {} s", launch.command[0], limit.count()));
    const auto contents = [](const FileDescriptor& file) {
        return readInputFile(fmt::format("/proc/self/fd/{}", file.get()));
    };
    return {status, contents(out), contents(err)};
}

}  // namespace gpuscope::inspect
