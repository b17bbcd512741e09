// A private temporary folder, removed with all that is in it.
#pragma once

#include <filesystem>
#include <string>

namespace gpuscope::storage {

class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::string path(std::string_view name = {}) const { return root_ / name; }
    // Returns the new file's path.
    std::string write(std::string_view name, std::string_view contents) const;
    // The entry for a worker's environment that makes this the one folder where it may write.
    std::pair<const std::string, std::string> asTemporaryFolder() const { return {"TMPDIR", absolute(root_)}; }

private:
    std::filesystem::path root_;
};

}  // namespace gpuscope::storage
