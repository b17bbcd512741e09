// Text as editors and shells on any system save it.
#pragma once

#include <string>
#include <string_view>

namespace gpuscope::decode {

bool hasUtf16Mark(std::string_view bytes);

// Without its byte-order mark, and with lines that end in \n alone. After a mark of UTF-16 it is converted to UTF-8;
// any other bytes stay as they are.
std::string cleanText(std::string_view bytes);

}  // namespace gpuscope::decode
