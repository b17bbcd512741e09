#include "replay/confinement/confinement.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <vector>

#include "replay/confinement/cache_folder.h"

namespace gpuscope::replay {
namespace {

namespace fs = std::filesystem;

// Debian 12's headers end at Landlock's version 2.
constexpr uint64_t kTruncate = 1 << 14;    // Version 3.
constexpr uint64_t kScopeSignal = 1 << 1;  // Version 6.
struct RulesetAttributes {
    uint64_t handledFiles, handledNetwork, scoped;
};

constexpr uint64_t kOrdinaryChanges = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                      LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                      LANDLOCK_ACCESS_FS_MAKE_REG;
// Allowed nowhere: gpuscope reads what a worker leaves, and must not be led elsewhere by it.
constexpr uint64_t kSpecialFiles = LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                                   LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                                   LANDLOCK_ACCESS_FS_MAKE_BLOCK;

// The starts of the names under /dev that drivers open for writing.
constexpr std::string_view kDevices[] = {"null", "zero", "dri", "kfd", "nvidia", "dxg", "accel", "mali", "kgsl"};

// Ways to other processes, or around the rules.
constexpr const char* kRefusedCalls[] = {
    "io_uring_setup", "truncate", "keyctl", "add_key", "request_key", "bpf",       "perf_event_open",
    "msgget",         "msgsnd",   "msgctl", "semctl",  "mq_open",     "mq_unlink",
};
// Landlock does not cover a file's attributes. Linkers set some on their output and need none, so these do nothing.
constexpr const char* kIgnoredCalls[] = {
    "chmod",     "fchmod",    "fchmodat",    "chown",        "fchown",       "lchown",
    "fchownat",  "utime",     "utimes",      "utimensat",    "futimesat",    "setxattr",
    "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr",
};
// fchmodat2, setxattrat, removexattrat and file_setattr, which are newer than some libseccomp.
constexpr int kNewerCalls[] = {452, 463, 466, 469};

long landlockVersion() { return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION); }

void require(bool done, int error = errno) {
    if (done) return;
    throw std::runtime_error(fmt::format(
        "cannot confine the worker: {}; if you trust the capture, set GPUSCOPE_UNCONFINED=1", std::strerror(error)));
}

// The drivers' usual caches hold code that the user's own programs load, so workers share another.
fs::path moveCaches(const fs::path& scratch) {
    fs::path cache = cacheFolder("workers");
    if (cache.empty()) cache = scratch;
    setenv("XDG_CACHE_HOME", cache.c_str(), 1);
    setenv("CUDA_CACHE_PATH", (cache / "cuda").c_str(), 1);
    for (const char* own : {"POCL_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"}) unsetenv(own);
    return cache;
}

void restrictFiles() {
    const long version = landlockVersion();
    const uint64_t changes =
        kOrdinaryChanges | (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0) | (version >= 3 ? kTruncate : 0);
    const RulesetAttributes attributes{changes | kSpecialFiles, 0, version >= 6 ? kScopeSignal : 0};
    const int rules = int(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0));
    require(rules >= 0);
    const auto allow = [&](const fs::path& path, uint64_t access) {
        const landlock_path_beneath_attr rule{access, open(path.c_str(), O_PATH | O_CLOEXEC)};
        if (rule.parent_fd < 0) return;
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
        close(rule.parent_fd);
    };
    const fs::path scratch = folderFrom("TMPDIR");
    allow(scratch, changes);
    // A Mesa that was built without memfd_create, as conda-forge's is, makes its anonymous files there.
    setenv("XDG_RUNTIME_DIR", scratch.c_str(), 1);
    allow(moveCaches(scratch), changes);
    const uint64_t writes = changes & (LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate);
    allow("/proc/self/task", writes);  // The names of threads.
    std::error_code ignored;
    for (const fs::path& device : fs::directory_iterator("/dev", ignored))
        for (const std::string_view start : kDevices)
            if (device.filename().native().starts_with(start)) allow(device, writes);
    const bool restricted = syscall(SYS_landlock_restrict_self, rules, 0) == 0;
    require(restricted);
    close(rules);
}

// Root keeps only its way past the modes of files, which Landlock then limits.
void dropCapabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
    __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3]{};
    syscall(SYS_capget, &header, sets);
    const uint32_t kept = sets[0].effective & 1U << CAP_DAC_OVERRIDE;
    sets[0] = {.effective = kept, .permitted = kept};
    sets[1] = {};
    syscall(SYS_capset, &header, sets);
}

// Returns the error, or 0.
int restrictCalls(bool showsWindow) {
    const std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
    const auto answer = [&](int error, int call, const std::vector<scmp_arg_cmp>& when = {}) {
        seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(error), call, when.size(), when.data());
    };
    for (const char* call : kRefusedCalls) answer(EPERM, seccomp_syscall_resolve_name(call));
    for (const char* call : kIgnoredCalls) answer(0, seccomp_syscall_resolve_name(call));
    for (const int call : kNewerCalls) answer(ENOSYS, call);
    // NVIDIA's driver needs a local socket, but not that it connects. A datagram needs no connection.
    for (const int call : {SCMP_SYS(connect), SCMP_SYS(shmat), SCMP_SYS(shmctl)})
        if (!showsWindow) answer(EACCES, call);
    for (const int call : {SCMP_SYS(socket), SCMP_SYS(socketpair)}) {
        if (showsWindow) break;
        answer(EACCES, call, {{0, SCMP_CMP_NE, AF_UNIX}});
        for (const scmp_datum_t type : {SOCK_DGRAM, SOCK_RAW})
            answer(EACCES, call, {{1, SCMP_CMP_MASKED_EQ, 0xf, type}});
    }
    // These type at the terminal.
    for (const scmp_datum_t request : {TIOCSTI, TIOCLINUX})
        answer(EPERM, SCMP_SYS(ioctl), {{1, SCMP_CMP_MASKED_EQ, UINT32_MAX, request}});
    return -seccomp_load(filter.get());
}

}  // namespace

Confinement availableConfinement() {
    const char* off = std::getenv("GPUSCOPE_UNCONFINED");
    return off && std::string_view(off) == "1" ? Confinement::SwitchedOff
           : landlockVersion() > 0             ? Confinement::Whole
                                               : Confinement::NoLandlock;
}

void confine(bool showsWindow) {
    const Confinement available = availableConfinement();
    if (available == Confinement::SwitchedOff) return;
    // A preloaded hook has to reach its recorder while it still can.
    if (const auto connect = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "gpuscopeOpenChannel"))) connect();
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    dropCapabilities();
    if (available == Confinement::Whole) restrictFiles();
    const int error = restrictCalls(showsWindow);
    require(error == 0 || available != Confinement::Whole, error);
}

}  // namespace gpuscope::replay
