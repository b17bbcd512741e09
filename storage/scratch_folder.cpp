#include "storage/scratch_folder.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <system_error>

namespace gpuscope::storage {

ScratchFolder::ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "gpuscope-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + pattern);
    root_ = pattern;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!(file << contents).flush()) throw std::runtime_error(fmt::format("cannot write {}", path(name)));
    return path(name);
}

}  // namespace gpuscope::storage
