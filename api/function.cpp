#include "api/function.h"

#include <algorithm>
#include <cstring>

namespace gpuscope::api {

int Function::indexOf(std::string_view parameter) const {
    for (int i = 0; i < arity; ++i)
        if (first[i].name[0] == parameter[0] && first[i].name == parameter) return i;
    return -1;
}

const Function* findFunction(std::string_view name) {
    const std::span all(kFunctions, kFunctionCount);
    const auto found =
        std::ranges::lower_bound(all, name, {}, [](const Function& f) { return std::string_view(f.name); });
    return found != all.end() && found->name == name ? &*found : nullptr;
}

size_t sizeOf(Scalar type) {
    constexpr uint8_t kSizes[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8};
    return kSizes[size_t(type)];
}

std::string_view nameOf(EventKind kind) {
    constexpr std::string_view kNames[] = {"", "draw", "dispatch", "clear", "copy", "upload", "readback", "swap"};
    return kNames[size_t(kind)];
}

uint64_t countedBytes(const Parameter& parameter, const uint64_t* arguments) {
    constexpr int64_t kLargestCount = int64_t{1} << 38;
    const int64_t count = parameter.source == kNoSource ? 1 : int64_t(arguments[parameter.source]);
    if (count <= 0 || count > kLargestCount) return 0;
    return uint64_t(count) * parameter.factor / parameter.divisor * sizeOf(parameter.type);
}

uint64_t loadSlot(Scalar type, const void* element) {
    uint64_t bits = 0;
    std::memcpy(&bits, element, sizeOf(type));
    switch (type) {
    case Scalar::I8: return int8_t(bits);
    case Scalar::I16: return int16_t(bits);
    case Scalar::I32: return int32_t(bits);
    default: return bits;
    }
}

}  // namespace gpuscope::api
