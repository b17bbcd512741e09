// Where gpuscope's own libraries and workers are, relative to the running executable.
#pragma once

#include <filesystem>
#include <string_view>

namespace gpuscope::inspect {

constexpr std::string_view kGuiFile = "bin/gpuscope-gui";

// The folder above bin/, in a build tree as in an installation.
std::filesystem::path installPrefix();

// PREFIX/lib/gpuscope.
std::filesystem::path privateFolder();

// A file in that folder. Throws when it is missing.
std::filesystem::path privateFile(std::string_view name);

}  // namespace gpuscope::inspect
