#include "inspect/input_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace gpuscope::inspect {

std::string readInputFile(const std::string& path, size_t limit) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rbe"),
                                                     std::fclose);
    std::string bytes;
    char buffer[1 << 16];
    for (size_t size; file && (size = std::fread(buffer, 1, sizeof buffer, file.get())) > 0;) {
        if (bytes.size() + size > limit)
            throw std::runtime_error(fmt::format("{} is larger than the limit of {} MiB", path, limit >> 20));
        bytes.append(buffer, size);
    }
    if (!file || std::ferror(file.get()))
        throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    return bytes;
}

}  // namespace gpuscope::inspect
