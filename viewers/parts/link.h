// Something that one view names and another shows.
#pragma once

#include <cstdint>
#include <vector>

namespace gpuscope::viewers {

struct Link {
    enum class To : uint8_t {
        Event,         // `index` is its id.
        Call,          // Its number.
        Draw,          // Of the event's hardware draws.
        Packet,        // Its submission's number; `part` is its place there.
        Register,      // Its offset.
        Descriptor,    // In DrawResources::descriptors.
        Constant,      // In DrawResources::constants; `part` is the word.
        Texture,       // In EventReport::textures.
        Buffer,        // In EventState::bindings.
        Instructions,  // In EventReport::shaders.
    };

    To to = To::Event;
    uint64_t index = 0;
    uint64_t part = 0;
    std::vector<uint32_t> instructions;

    bool operator==(const Link&) const = default;
};

}  // namespace gpuscope::viewers
