#include "decode/text_encoding.h"

#include <iconv.h>

#include <stdexcept>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

std::string fromUtf16(std::string_view bytes) {
    iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16");
    if (intptr_t(converter) == -1) throw std::runtime_error("this system's C library cannot convert UTF-16");
    std::string text(bytes.size() / 2 * 3, '\0');
    char *in = const_cast<char*>(bytes.data()), *out = text.data();
    size_t left = bytes.size(), room = text.size();
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    text.resize(text.size() - room);
    return text;
}

}  // namespace

bool hasUtf16Mark(std::string_view bytes) { return text::startsWithAny(bytes, {"\xff\xfe", "\xfe\xff"}); }

std::string cleanText(std::string_view bytes) {
    const std::string converted = hasUtf16Mark(bytes) ? fromUtf16(bytes) : "";
    if (hasUtf16Mark(bytes)) bytes = converted;
    text::consume(bytes, text::kByteOrderMark);
    std::string clean;
    clean.reserve(bytes.size());
    for (size_t end; (end = bytes.find('\r')) != bytes.npos;) {
        clean.append(bytes.substr(0, end)) += '\n';
        // A program that writes \r\n to a file in text mode on Windows leaves \r\r\n.
        bytes.remove_prefix(end + 1);
        if (!text::consume(bytes, "\n")) text::consume(bytes, "\r\n");
    }
    return std::move(clean.append(bytes));
}

}  // namespace gpuscope::decode
