#include "inspect/runs/mesa_files.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace gpuscope::inspect {
namespace {

namespace fs = std::filesystem;

// The distribution keeps Mesa beside the C library.
fs::path systemLibraries() {
    Dl_info library{};
    dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library);
    return fs::path(library.dli_fname).parent_path();
}

// Debian leaves mesa.icd behind when an upgrade removes Clover.
fs::path installedLibrary(const char* vendorFile) {
    std::string name;
    std::getline(std::ifstream(fs::path("/etc/OpenCL/vendors") / vendorFile), name);
    return !name.empty() && fs::exists(systemLibraries() / name) ? name : "";
}

}  // namespace

fs::path MesaFiles::openCl() const {
    const char* const enabled = std::getenv("RUSTICL_ENABLE");
    const bool asksForRusticl = enabled && std::strstr(enabled, "radeonsi") && !rusticl.empty();
    return clover.empty() || asksForRusticl ? rusticl : clover;
}

MesaFiles findMesaUnder(const fs::path& prefix) {
    MesaFiles mesa;
    const auto options = fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry(fs::absolute(prefix), options), end; entry != end; ++entry) {
        if (entry.depth() >= 4) entry.disable_recursion_pending();  // As deep as usr/lib/x86_64-linux-gnu/dri.
        const fs::path& path = entry->path();
        const std::string name = path.filename();
        if (name == "libEGL_mesa.so.0" || name == "libEGL.so.1" || name.starts_with("libgallium-"))
            mesa.gl = path.parent_path();
        if (name == "radeonsi_dri.so" || name == "r600_dri.so" || name == "swrast_dri.so")
            mesa.driDrivers = path.parent_path();
        if (name == "gallium-pipe") mesa.pipeDrivers = path;
        if (name == "libMesaOpenCL.so.1") mesa.clover = path;
        if (name == "libRusticlOpenCL.so.1") mesa.rusticl = path;
    }
    return mesa;
}

fs::path systemOpenCl() {
    return MesaFiles{.clover = installedLibrary("mesa.icd"), .rusticl = installedLibrary("rusticl.icd")}.openCl();
}

bool usesRusticl(const std::optional<fs::path>& prefix) {
    return (prefix ? findMesaUnder(*prefix).openCl() : systemOpenCl()).filename().string().starts_with("libRusticl");
}

bool systemLoadsDriDrivers() {
    return std::ranges::none_of(fs::directory_iterator(systemLibraries()), [](const fs::directory_entry& entry) {
        return entry.path().filename().string().starts_with("libgallium-");
    });
}

}  // namespace gpuscope::inspect
