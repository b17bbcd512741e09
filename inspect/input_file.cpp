#include "inspect/input_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "decode/text_encoding.h"

namespace gpuscope::inspect {

std::string readInputFile(const std::string& path, size_t limit) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"),
                                                     std::fclose);
    const auto refuseOver = [&](size_t size) {
        if (size > limit)
            throw std::runtime_error(fmt::format("{} is larger than the limit of {} MiB", path, limit >> 20));
    };
    std::string bytes;
    if (struct stat status{}; file && fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
        refuseOver(status.st_size);
        bytes.reserve(status.st_size);
    }
    char buffer[1 << 16];
    for (size_t size; file && (size = std::fread(buffer, 1, sizeof buffer, file.get())) > 0;) {
        refuseOver(bytes.size() + size);
        bytes.append(buffer, size);
    }
    if (!file || std::ferror(file.get()))
        throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    return bytes;
}

std::string readTextFile(const std::string& path, size_t limit) {
    return decode::cleanText(readInputFile(path, limit));
}

}  // namespace gpuscope::inspect
