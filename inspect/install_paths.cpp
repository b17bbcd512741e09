#include "inspect/install_paths.h"

#include <fmt/core.h>

#include <stdexcept>

namespace gpuscope::inspect {

std::filesystem::path installPrefix() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path privateFolder() { return installPrefix() / "lib" / "gpuscope"; }

std::filesystem::path privateFile(std::string_view name) {
    std::filesystem::path path = privateFolder() / name;
    if (!std::filesystem::exists(path))
        throw std::runtime_error(fmt::format("this installation of gpuscope lacks {}", path.string()));
    return path;
}

}  // namespace gpuscope::inspect
