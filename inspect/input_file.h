// Reads a file that the user named.
#pragma once

#include <string>

namespace gpuscope::inspect {

constexpr size_t kMaxInputBytes = size_t{256} << 20;

// "-" is standard input. Throws, naming the file and the cause, also for one that is larger than `limit`.
std::string readInputFile(const std::string& path, size_t limit = kMaxInputBytes);
// The same, for text: see decode::cleanText.
std::string readTextFile(const std::string& path, size_t limit = kMaxInputBytes);

}  // namespace gpuscope::inspect
