// The values of --ring.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::cli {

constexpr decode::Ring kRings[] = {decode::Ring::Graphics, decode::Ring::Compute, decode::Ring::Dma};

inline std::vector<std::string> ringNames() {
    std::vector<std::string> names;
    for (const decode::Ring ring : kRings) names.emplace_back(nameOf(ring));
    return names;
}

// `name` is one of those.
inline decode::Ring ringNamed(std::string_view name) {
    return *std::ranges::find_if(kRings, [&](decode::Ring ring) { return nameOf(ring) == name; });
}

}  // namespace gpuscope::cli
