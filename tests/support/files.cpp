#include "tests/support/files.h"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpuscope::test {

namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
    std::ifstream in(path, std::ios::binary);
    if (!in) throw std::runtime_error("cannot read " + path.string());
    std::ostringstream text;
    text << in.rdbuf();
    return text.str();
}

static fs::path buildFolder() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

std::string buildPath(std::string_view relative) { return buildFolder() / relative; }

std::string sourcePath(std::string_view relative) { return fs::path(GPUSCOPE_SOURCE_DIR) / relative; }

std::string referencePath(std::string_view relative) {
    return fs::path(GPUSCOPE_SOURCE_DIR).parent_path() / "shared" / relative;
}

}  // namespace gpuscope::test
