// What a kernel's arguments are, whatever the source's typedefs call them.
#pragma once

#include <string>
#include <vector>

namespace gpuscope::decode {

// Such as "float4", also for a pointer to one.
std::vector<std::string> argumentBaseTypes(std::string_view llvmIr, std::string_view kernel);

}  // namespace gpuscope::decode
