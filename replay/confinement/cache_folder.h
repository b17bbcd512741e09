// Where gpuscope keeps what it can make again.
#pragma once

#include <filesystem>

namespace gpuscope::replay {

// gpuscope/NAME in the user's cache, made if need be. Empty when there is none that can be written.
std::filesystem::path cacheFolder(std::string_view name);

// Empty unless that variable of the environment holds an absolute path.
std::filesystem::path folderFrom(const char* variable);

}  // namespace gpuscope::replay
