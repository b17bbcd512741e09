#include "replay/worker/cl/included_files.h"

#include <fstream>
#include <stdexcept>

namespace gpuscope::replay {

namespace fs = std::filesystem;

IncludedFiles::IncludedFiles() { fs::create_directories(base()); }

void IncludedFiles::add(const std::string& name, const std::string& text) const {
    const fs::path path = (base() / name).lexically_normal();
    if (!path.string().starts_with(root_.string() + "/"))
        throw std::runtime_error("the header's name leads out of the include path");
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
}

}  // namespace gpuscope::replay
