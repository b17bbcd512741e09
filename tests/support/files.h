// Scratch folders, and the places where tests find their inputs.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gpuscope::test {

class TempFolder {
public:
    TempFolder();
    ~TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;

    std::string path(std::string_view name = {}) const { return root_ / name; }
    // Returns the new file's path.
    std::string write(std::string_view name, std::string_view contents) const;

private:
    std::filesystem::path root_;
};

std::string readFile(const std::filesystem::path& path);

std::string buildPath(std::string_view relative);
std::string sourcePath(std::string_view relative);
// Reference data kept beside the checkout, in ../shared. It may be absent: such a test then skips, and says so.
std::string referencePath(std::string_view relative);

}  // namespace gpuscope::test
