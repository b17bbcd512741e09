#include "app/cli/safe_output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>

namespace gpuscope::cli {
namespace {

// In UTF-8, U+0080 to U+009F are this and then their own number. Terminals obey those too.
constexpr unsigned char kLead = 0xc2;

// With no branch, so that a loop over it is vectorised.
constexpr unsigned char needsCare(unsigned char byte) {
    return (int{byte < ' '} & int{byte != '\n'} & int{byte != '\t'}) | int{byte == kLead};
}

bool isPlain(std::string_view text) {
    // Blocks of a fixed size, which the compiler turns into vector code.
    constexpr size_t kBlock = 1024;
    unsigned char found = 0;
    for (; text.size() >= kBlock; text.remove_prefix(kBlock))
        for (size_t i = 0; i < kBlock; ++i) found |= needsCare(text[i]);
    for (const char byte : text) found |= needsCare(byte);
    return !found;
}

struct Output {
    int fd;
    int error = 0;
    unsigned char held = 0;  // A \r or a kLead, until the next byte tells what it is.

    std::string escaped(std::string_view text) {
        std::string out;
        const auto escape = [&](unsigned char code) { out += fmt::format("\\u{:04x}", code); };
        for (const unsigned char byte : text) {
            const unsigned char before = std::exchange(held, 0);
            if (before == kLead && byte >= 0x80 && byte < 0xa0) {
                escape(byte);
                continue;
            }
            if (before == '\r' && byte != '\n')
                escape(before);
            else if (before)
                out += char(before);
            if (byte == '\r' || byte == kLead)
                held = byte;
            else
                needsCare(byte) ? escape(byte) : out.push_back(char(byte));
        }
        return out;
    }

    bool write(std::string_view text) {
        while (!text.empty() && !error) {
            const ssize_t done = TEMP_FAILURE_RETRY(::write(fd, text.data(), text.size()));
            done < 0 ? void(error = errno) : text.remove_prefix(done);
        }
        return !error;
    }

    std::FILE* stream(char* buffer, int mode, size_t size) {
        const auto writeEscaped = [](void* cookie, const char* data, size_t count) {
            Output& output = *static_cast<Output*>(cookie);
            const std::string_view text(data, count);
            const bool written =
                !output.held && isPlain(text) ? output.write(text) : output.write(output.escaped(text));
            return ssize_t(written ? count : 0);
        };
        std::FILE* file = fopencookie(this, "w", {.write = writeEscaped});
        std::setvbuf(file, buffer, mode, size);
        return file;
    }
};

Output standardOutput{STDOUT_FILENO}, standardError{STDERR_FILENO};

}  // namespace

void escapeControlCharacters() {
    static char buffer[1 << 16];
    stdout = standardOutput.stream(buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof buffer);
    stderr = standardError.stream(nullptr, _IONBF, 0);
}

void printUnescaped(std::string_view text) { standardError.write(text); }

int flushOutput() {
    std::fflush(stdout);
    return standardOutput.error;
}

}  // namespace gpuscope::cli
