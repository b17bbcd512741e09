#include "inspect/input_lines.h"

#include <cstdio>
#include <stdexcept>

#include "decode/text.h"
#include "decode/text_encoding.h"

namespace gpuscope::inspect {
namespace {

// Up to and with `end`, which may be EOF.
std::string readUpTo(int end) {
    constexpr size_t kLongestLine = size_t{64} << 20;
    std::string bytes;
    for (int byte = 0; (byte = getchar_unlocked()) != EOF;) {
        if (bytes.size() == kLongestLine) throw std::runtime_error("a line is longer than the limit of 64 MiB");
        bytes += char(byte);
        if (byte == end) break;
    }
    return bytes;
}

}  // namespace

bool InputLines::next(std::string& line) {
    if (rest_.empty()) {
        std::string bytes = readUpTo('\n');
        if (decode::hasUtf16Mark(bytes)) bytes += readUpTo(EOF);
        rest_ = text_ = decode::cleanText(bytes);
        if (rest_.empty()) return false;
    }
    line = decode::text::takeUntil(rest_, '\n');
    return true;
}

}  // namespace gpuscope::inspect
