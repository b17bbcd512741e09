#include "capture/guest/cl/included_files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>

#include "api/cl.h"

namespace gpuscope::capture {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFiles = 1000;

std::vector<fs::path> includeFolders(const char* options) {
    std::vector<fs::path> folders;
    std::istringstream words(options ? options : "");
    for (std::string word; words >> std::quoted(word);) {
        if (!word.starts_with("-I")) continue;
        if (word.erase(0, 2).empty()) words >> std::quoted(word);
        folders.emplace_back(word);
    }
    folders.emplace_back(".");
    return folders;
}

// Conditions are not evaluated: a header too many does no harm.
std::vector<fs::path> includedNames(const std::string& source) {
    std::vector<fs::path> names;
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
        char name[1024];
        if (std::sscanf(line.c_str(), " # include %*1[\"<]%1023[^\">]", name) == 1) names.emplace_back(name);
    }
    return names;
}

// Names are relative to the include path. `folder` is that of the file that includes them.
void recordIncludes(const std::string& source, const fs::path& folder, const std::vector<fs::path>& path,
                    std::set<fs::path>& seen) {
    for (const fs::path& included : includedNames(source)) {
        for (const fs::path& name : {(folder / included).lexically_normal(), included.lexically_normal()}) {
            if (name.is_absolute() || seen.size() >= kMostFiles || !seen.insert(name).second) continue;
            std::error_code ignored;
            const auto found = std::find_if(path.begin(), path.end(), [&](const fs::path& root) {
                return fs::is_regular_file(root / name, ignored);
            });
            if (found == path.end()) continue;
            std::ostringstream text;
            text << std::ifstream(*found / name).rdbuf();
            recordOwn(Fn::gpuscopeIncludedFile, name.c_str(), text.str().c_str());
            recordIncludes(text.str(), name.parent_path(), path, seen);
        }
    }
}

}  // namespace

void recordIncludedFiles(const Call& call) {
    const std::string source = api::clInfoText(DRIVER(clGetProgramInfo), call.at<cl_program>(0), CL_PROGRAM_SOURCE);
    std::set<fs::path> seen;
    if (source.find("include") != std::string::npos)
        recordIncludes(source, {}, includeFolders(call.named<const char*>("options")), seen);
}

}  // namespace gpuscope::capture
