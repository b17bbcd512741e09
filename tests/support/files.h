// Scratch folders, and the places where tests find their inputs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "storage/scratch_folder.h"

namespace gpuscope::test {

using TempFolder = storage::ScratchFolder;

inline const std::string kPiglit = "/usr/lib/x86_64-linux-gnu/piglit";

std::string readFile(const std::filesystem::path& path);

std::string buildPath(std::string_view relative);
std::string sourcePath(std::string_view relative);
// Reference data kept beside the checkout, in ../shared. It may be absent: such a test then skips, and says so.
std::string referencePath(std::string_view relative);

}  // namespace gpuscope::test
