#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace gpuscope::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
    std::string pattern = fs::temp_directory_path() / "gpuscope-test-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create " + pattern);
    root_ = pattern;
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
}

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
