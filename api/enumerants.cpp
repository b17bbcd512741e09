#include "api/enumerants.h"

#include <algorithm>
#include <cstdio>

namespace gpuscope::api {
namespace {

const char* find(uint16_t group, uint32_t value) {
    const auto key = [](const Enumerant& e) { return uint64_t(e.group) << 32 | e.value; };
    const uint64_t wanted = key({group, value, nullptr});
    const std::span all(kEnumerants, kEnumerantCount);
    const auto found = std::ranges::lower_bound(all, wanted, {}, key);
    return found != all.end() && key(*found) == wanted ? found->name : nullptr;
}

}  // namespace

std::span<const Enumerant> enumerantsOf(uint16_t group) {
    return std::ranges::equal_range(std::span(kEnumerants, kEnumerantCount), group, {}, &Enumerant::group);
}

const char* enumerantName(Api api, uint32_t value, uint16_t group) {
    const char* name = group ? find(group, value) : nullptr;
    return name ? name : find(uint16_t(api), value);
}

std::string describeEnum(Api api, uint32_t value) {
    if (const char* name = enumerantName(api, value)) return name;
    char number[16];
    std::snprintf(number, sizeof number, value < 0x100 ? "%u" : "0x%x", value);
    return number;
}

}  // namespace gpuscope::api
