// Files that the user names: one to read whole, and one to write without harming what is there.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace gpuscope::inspect {

// A regular file is mapped. A pipe, or "-" for standard input, is read, up to 1 GiB.
class InputFile {
public:
    explicit InputFile(const std::string& path);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    std::span<const std::byte> bytes() const { return mapped_.empty() ? std::span<const std::byte>(read_) : mapped_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(bytes().data()), bytes().size()}; }

private:
    std::span<std::byte> mapped_;
    std::vector<std::byte> read_;
};

// Throws if the file exists. Removes it again unless finish() succeeds.
class NewFile {
public:
    explicit NewFile(std::filesystem::path path);
    ~NewFile();
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::FILE* stream() const { return stream_; }
    void write(std::span<const std::byte> bytes);
    void finish();

private:
    std::filesystem::path path_;
    std::FILE* stream_;
    bool finished_ = false;
};

}  // namespace gpuscope::inspect
