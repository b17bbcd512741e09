#include "replay/confinement/cache_folder.h"

#include <unistd.h>

#include <cstdlib>

namespace gpuscope::replay {

namespace fs = std::filesystem;

fs::path cacheFolder(std::string_view name) {
    fs::path cache = folderFrom("XDG_CACHE_HOME");
    if (cache.empty() && !folderFrom("HOME").empty()) cache = folderFrom("HOME") / ".cache";
    if (cache.empty()) return {};
    // It holds the user's kernels.
    std::error_code ignored;
    if (fs::create_directories(cache /= fs::path("gpuscope") / name, ignored))
        fs::permissions(cache, fs::perms::owner_all, ignored);
    return access(cache.c_str(), W_OK) == 0 ? cache : fs::path();
}

fs::path folderFrom(const char* variable) {
    const char* value = std::getenv(variable);
    return value && *value == '/' ? value : "";
}

}  // namespace gpuscope::replay
