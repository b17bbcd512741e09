#include "inspect/files.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <utility>

namespace gpuscope::inspect {
namespace {

constexpr size_t kMaxPipedBytes = size_t{1} << 30;

[[noreturn]] void fail(std::string_view action, const std::string& path) {
    throw std::runtime_error(fmt::format("cannot {} {}: {}", action, path, std::strerror(errno)));
}

}  // namespace

InputFile::InputFile(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
        path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
    std::FILE* stream = path == "-" ? stdin : opened.get();
    struct stat status{};
    if (!stream || fstat(fileno(stream), &status) != 0) fail("open", path);
    if (opened && S_ISREG(status.st_mode) && status.st_size > 0) {
        void* start = mmap(nullptr, size_t(status.st_size), PROT_READ, MAP_PRIVATE, fileno(stream), 0);
        if (start == MAP_FAILED) fail("map", path);
        mapped_ = {static_cast<std::byte*>(start), size_t(status.st_size)};
        return;
    }
    std::byte piece[1 << 16];
    while (const size_t count = std::fread(piece, 1, sizeof piece, stream)) {
        if (read_.size() + count > kMaxPipedBytes)
            throw std::runtime_error(fmt::format("{} gives more than 1 GiB; save it as a file first", path));
        read_.insert(read_.end(), piece, piece + count);
    }
    if (std::ferror(stream)) fail("read", path);
}

InputFile::~InputFile() {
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
