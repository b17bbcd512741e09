// Files that the user names: one to read whole, and one to write without harming what is there.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>

namespace gpuscope::inspect {

constexpr std::string_view kCaptureStart = "SQLite format 3";

// Whether it starts as a capture does. A pipe is not looked into, as it can be read only once.
bool isCaptureFile(const std::string& path);

// For binary input of any size. What cannot be mapped, such as a pipe or "-", goes through readInputFile.
class MappedFile {
public:
    explicit MappedFile(const std::string& path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    std::span<const std::byte> bytes() const { return mapped_.empty() ? std::as_bytes(std::span(read_)) : mapped_; }

private:
    std::span<std::byte> mapped_;
    std::string read_;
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
