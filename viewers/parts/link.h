// Something that one view names and another shows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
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
        Pixel,         // Of that texture; `part` is from pixelPart().
        History,       // Of that pixel.
        Vertex,        // The first of this primitive; `part` has the draw in its high half and the instance in its low.
        Texel,         // The element of that texture that holds the byte at `part` of its memory.
        TextureByte,   // That byte itself.
        Buffer,        // In EventState::bindings.
        BufferByte,    // At `part` of that buffer.
        Writer,        // The work-item and instruction that wrote that byte.
        Address,       // The byte at this address of the run's memory.
        Instructions,  // In EventReport::shaders.
    };

    To to = To::Event;
    uint64_t index = 0;
    uint64_t part = 0;
    std::vector<uint32_t> instructions;
    std::optional<uint64_t> event;  // To select first, where it is not the selected one's.

    bool operator==(const Link&) const = default;
};

using Follow = std::function<void(const Link&)>;

constexpr uint64_t pixelPart(uint32_t x, uint32_t y) { return uint64_t{y} << 32 | x; }

}  // namespace gpuscope::viewers
