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

std::string_view nameOf(EventKind kind) {
    constexpr std::string_view kNames[] = {"", "draw", "dispatch", "clear", "copy", "upload", "readback", "swap"};
    return kNames[size_t(kind)];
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
