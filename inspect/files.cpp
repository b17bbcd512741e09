#include "inspect/files.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

#include "inspect/input_file.h"

namespace gpuscope::inspect {
namespace {

[[noreturn]] void fail(std::string_view action, const std::string& path) {
    throw std::runtime_error(fmt::format("cannot {} {}: {}", action, path, std::strerror(errno)));
}

}  // namespace

bool isCaptureFile(const std::string& path) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) return false;
    std::string start(kCaptureStart.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start == kCaptureStart;
}

MappedFile::MappedFile(const std::string& path) {
    std::error_code notRegular;
    const uintmax_t size = std::filesystem::file_size(path, notRegular);
    if (path == "-" || notRegular || size == 0) {
        read_ = readInputFile(path);
        return;
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    void* start = file ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0) : MAP_FAILED;
    if (start == MAP_FAILED) fail("read", path);
    mapped_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile() {
    if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
}

NewFile::NewFile(std::filesystem::path path) : path_(std::move(path)), stream_(std::fopen(path_.c_str(), "wbxe")) {
    if (!stream_ && errno == EEXIST)
        throw std::runtime_error(fmt::format("{} already exists; remove it, or choose another name", path_.string()));
    if (!stream_) fail("create", path_);
}

NewFile::~NewFile() {
    if (stream_) std::fclose(stream_);
    if (!finished_) std::remove(path_.c_str());
}

void NewFile::write(std::span<const std::byte> bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail("write", path_);
}

void NewFile::finish() {
    if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail("write", path_);
    finished_ = true;
}

}  // namespace gpuscope::inspect
