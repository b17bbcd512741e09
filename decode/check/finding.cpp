#include "decode/check/finding.h"

namespace gpuscope::decode {

std::string_view nameOf(Rule rule) {
    constexpr std::string_view kNames[] = {
        "truncated-packet",   "packet-type",     "unknown-opcode", "packet-length",    "register-range",
        "endless-chain",      "wrong-ring",      "relocation",     "unmapped-address", "unlisted-buffer",
        "misaligned-address", "buffer-overrun",  "endless-wait",   "tile-mode",        "surface-pitch",
        "surface-alignment",  "surface-size",    "missing-shader", "shader-code",      "vector-registers",
        "scalar-registers",   "register-budget", "group-size",     "lds-size",         "scratch",
        "pixel-inputs",       "refused",         "unfinished"};
    static_assert(std::size(kNames) == size_t(Rule::Unfinished) + 1);
    return kNames[size_t(rule)];
}

}  // namespace gpuscope::decode
