// The limits and extensions that a set of devices has in common.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace gpuscope::api {

struct LimitRule {
    uint32_t name;
    bool isAlignment;  // Then the larger value is the stricter.
};

// The two APIs' names do not overlap.
std::span<const LimitRule> glLimitRules();
std::span<const LimitRule> clLimitRules();

// Names for versions, which count as limits: 46 is 4.6.
enum VersionName : uint32_t { kCoreVersion = 1, kCompatibilityVersion, kEsVersion, kClVersion, kClCVersion };

constexpr VersionName glVersionName(bool es, bool fixedFunction) {
    return es ? kEsVersion : fixedFunction ? kCompatibilityVersion : kCoreVersion;
}

// The first "4.6" in a driver's text; 0 if there is none.
int versionIn(std::string_view text);
// Overwrites those digits.
void setVersionIn(std::span<char> text, int version);

struct Limits {
    std::map<uint32_t, uint64_t> values;
    std::set<std::string, std::less<>> extensions;

    // Words separated by spaces: NAME=VALUE in decimal, or an extension.
    static Limits parse(std::string_view text);
    std::string text() const;

    void intersect(const Limits& other);
    uint64_t narrow(uint32_t name, uint64_t value) const;
    // An API that the devices lack altogether is left as it is.
    bool allows(std::string_view extension) const;
    std::string narrowExtensions(std::string_view list) const;
};

}  // namespace gpuscope::api
