// The recorded headers of an OpenCL build, as files for as long as it takes.
#pragma once

#include <filesystem>
#include <string>

#include "storage/scratch_folder.h"

namespace gpuscope::replay {

class IncludedFiles {
public:
    IncludedFiles();

    // Throws for a name that would lead out of the folder.
    void add(const std::string& name, const std::string& text) const;
    std::string option() const {
        const std::string folder = base(), quote = folder.find(' ') == std::string::npos ? "" : "\"";
        return "-I " + quote + folder + quote + " ";
    }

private:
    // Some levels down, so that "../common.h" has a place.
    std::filesystem::path base() const { return root_ / "1" / "2" / "3" / "4"; }

    storage::ScratchFolder folder_;
    std::filesystem::path root_ = std::filesystem::canonical(folder_.path());
};

}  // namespace gpuscope::replay
