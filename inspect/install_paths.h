// Where gpuscope's own libraries and workers are, relative to the running executable.
#pragma once

#include <filesystem>
#include <string_view>

namespace gpuscope::inspect {

// PREFIX/lib/gpuscope, in a build tree as in an installation.
std::filesystem::path privateFolder();

// A file in that folder. Throws when it is missing.
std::filesystem::path privateFile(std::string_view name);

}  // namespace gpuscope::inspect
