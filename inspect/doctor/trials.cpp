#include "inspect/doctor/trials.h"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "decode/isa/llvm/module.h"
#include "decode/isa/program.h"
#include "decode/text.h"
#include "inspect/image/plugins.h"
#include "inspect/install_paths.h"
#include "inspect/runs/api_probe.h"
#include "inspect/runs/run_tool.h"
#include "inspect/shaders/compilers.h"
#include "replay/confinement/confinement.h"

namespace gpuscope::inspect {
namespace {

namespace fs = std::filesystem;
using namespace decode::text;

// The programs and modules of the package gpuscope-cli, from cmake/Install.cmake.
constexpr std::string_view kEssentialFiles[] = {
#include "essential_files.inc"
};

constexpr const char* kGetLibraries = "install the packages that have them; 'apt-file search NAME' finds one";

std::string firstLine(std::string_view text) { return std::string(takeUntil(text, '\n')); }

// `find` says what it found, or throws.
Diagnosis attempt(Health onFailure, const std::string& remedy, const std::function<std::string()>& find) {
    try {
        return {Health::Ok, find()};
    } catch (const std::runtime_error& error) {
        return {onFailure, firstLine(error.what()), remedy};
    }
}

// Returns what to say if they are all there.
std::string requireLibrariesOf(std::vector<std::string> files, const std::string& found) {
    files.insert(files.begin(), "ldd");
    const ToolResult listed = runTool({files});
    std::set<std::string_view> missing;
    for (std::string_view line : split(listed.out, '\n'))
        if (line.ends_with("=> not found")) missing.insert(takeUntil(line, ' '));
    if (missing.empty()) return found;
    throw std::runtime_error(fmt::format("libraries are missing: {}", fmt::join(missing, ", ")));
}

Diagnosis tryInstallation() {
    const fs::path prefix = installPrefix();
    if (prefix.string().find_first_of(":;") != std::string::npos)
        return {Health::Broken, fmt::format("no library can be preloaded from {}", prefix.string()),
                "move it to a path with no colon or semicolon"};
    std::vector<std::string> files;
    for (const std::string_view file : kEssentialFiles) {
        if (!fs::exists(files.emplace_back(prefix / file)))
            return {Health::Broken, files.back() + " is missing", "build or install gpuscope again"};
    }
    return attempt(Health::Broken, kGetLibraries, [&] { return requireLibrariesOf(files, prefix); });
}

// The recorder learns through a pidfd that a process has ended.
Diagnosis tryKernel() {
    const int watch = int(syscall(SYS_pidfd_open, getpid(), 0));
    if (watch < 0)
        return {Health::Broken, fmt::format("pidfd_open: {}", std::strerror(errno)),
                "capture needs Linux 5.3 or later, and a container that allows that call"};
    close(watch);
    utsname system{};
    uname(&system);
    return {Health::Ok, fmt::format("{} {}", system.sysname, system.release)};
}

Diagnosis tryConfinement() {
    switch (replay::availableConfinement()) {
    case replay::Confinement::SwitchedOff:
        return {Health::Absent, "it is switched off, so a replay has all your rights", "unset GPUSCOPE_UNCONFINED"};
    case replay::Confinement::NoLandlock:
        return {Health::Absent, "the kernel has no Landlock, so a replay can write to your files",
                "use Linux 5.13 or later, with landlock among its security modules (lsm=)"};
    default: return {Health::Ok, "Landlock and seccomp"};
    }
}

Diagnosis tryScratchFolder() {
    return attempt(Health::Broken, "set TMPDIR to a folder that you can write to", [] {
        storage::ScratchFolder().write("trial", "text");
        return fs::temp_directory_path().string();
    });
}

Diagnosis tryPlugins() {
    const plugins::Registry& registry = loadedPlugins();
    if (!registry.skipped.empty())
        return {Health::Broken, fmt::format("{}: {}", registry.skipped[0].path, registry.skipped[0].reason),
                "build it again, or remove it; 'gpuscope plugins' lists all that were skipped"};
    std::vector<std::string_view> names;
    for (const auto& loaded : registry.plugins) names.emplace_back(loaded.contents->name);
    return {Health::Ok, fmt::to_string(fmt::join(names, ", "))};
}

Diagnosis tryGui() {
    const std::string gui = installPrefix() / kGuiFile;
    if (!fs::exists(gui))
        return {Health::Absent, "it is not installed", "install the package gpuscope, or build with -DGPUSCOPE_GUI=ON"};
    return attempt(Health::Broken, "install libqt6widgets6, qt6-qpa-plugins and fonts-dejavu-core", [&] {
        const storage::ScratchFolder folder;
        const ToolResult drawn = runTool({{gui, "--screenshot", folder.path("start.png")}});
        if (drawn.succeeded()) return gui;
        throw std::runtime_error(drawn.err.empty() ? "it " + drawn.status.describe() : drawn.err);
    });
}

Diagnosis tryDisplay() {
    for (const char* variable : {"WAYLAND_DISPLAY", "DISPLAY"})
        if (const char* name = std::getenv(variable); name && *name)
            return {Health::Ok, fmt::format("{}={}", variable, name)};
    return {Health::Absent, "DISPLAY and WAYLAND_DISPLAY are not set",
            "only windows need one; use 'open --screenshot', 'ssh -X', or xvfb-run from the package xvfb"};
}

Diagnosis tryDisassembler() {
    const std::string module = privateFolder() / decode::kLlvmModuleFile;
    if (!fs::exists(module))
        return {Health::Absent, "it is not installed, so code for gfx8 and later cannot be listed, checked or executed",
                "install the package gpuscope, or build with -DGPUSCOPE_LLVM=ON"};
    return attempt(Health::Broken, "install libllvm" GPUSCOPE_LLVM_VERSION, [&] {
        constexpr uint32_t kEndProgram[] = {0xbf810000};
        const std::string version = requireLibrariesOf({module}, "LLVM " GPUSCOPE_LLVM_VERSION);
        if (decode::disassemble(decode::chipNamed("polaris10"), kEndProgram).instructions.at(0).text != "s_endpgm")
            throw std::runtime_error("it does not know s_endpgm");
        return version;
    });
}

Diagnosis tryClang() {
    const char* remedy = "for 'analyze' of .cl files, install clang-" GPUSCOPE_LLVM_VERSION " and mesa-opencl-icd";
    return attempt(Health::Absent, remedy, [] {
        const storage::ScratchFolder folder;
        const std::string source = folder.write("trial.cl", "kernel void trial(global int* out) { *out = 1; }");
        return compileWithClang(decode::chipNamed("hawaii"), source, {}).object.compiler;
    });
}

Trial apiTrial(ProbedApi api, const decode::Chip* chip) {
    const bool isGl = api == ProbedApi::OpenGl;
    const char* remedy = "install mesa-opencl-icd; some of its versions lack some chips";
    if (!chip) remedy = "install pocl-opencl-icd, or the OpenCL driver of your GPU";
    if (chip && chip->generation < decode::Generation::Evergreen) remedy = "none: Mesa has no OpenCL before Evergreen";
    if (isGl) remedy = "install libegl-mesa0 and libgl1-mesa-dri";
    const auto probe = [=] {
        const ProbeResult result = probeApi(api, chip);
        if (!result.problem.empty()) throw std::runtime_error(result.problem);
        return fmt::format("{}; {}", result.version, result.device);
    };
    return {fmt::format("{} on {}", isGl ? "OpenGL" : "OpenCL", chip ? chip->name : "this machine"),
            [=] { return attempt(isGl || !chip ? Health::Broken : Health::Absent, remedy, probe); }};
}

}  // namespace

std::vector<Trial> trialsFor(const std::vector<const decode::Chip*>& chips) {
    std::vector<Trial> trials = {
        {"installation", tryInstallation}, {"kernel", tryKernel},
        {"confinement", tryConfinement},   {"scratch folder", tryScratchFolder},
        {"plugins", tryPlugins},           {"GUI", tryGui},
        {"display", tryDisplay},           {"LLVM disassembler", tryDisassembler},
        {"OpenCL C compiler", tryClang},
    };
    for (const ProbedApi api : {ProbedApi::OpenGl, ProbedApi::OpenCl}) {
        trials.push_back(apiTrial(api, nullptr));
        for (const decode::Chip* chip : chips) trials.push_back(apiTrial(api, chip));
    }
    return trials;
}

}  // namespace gpuscope::inspect
