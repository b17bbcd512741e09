// Bytes for a hex view: a buffer's, a texture's as they lie in memory, or those around an address of a run.
#pragma once

#include "inspect/explore/explorer.h"

namespace gpuscope::inspect {

struct ShownBytes {
    uint64_t start = 0;  // The offset or address of the first.
    std::span<const std::byte> bytes;
    std::span<const ByteOrigin> origins;  // Empty when all were replayed.
    std::array<uint64_t, 5> counts{};     // Of each origin.
    std::span<const std::byte> before;    // As they were before the event; empty where that was not asked.
    uint64_t changes = 0, firstChange = 0;
    std::vector<std::shared_ptr<const void>> keepers;
    std::string about;

    void compareWith(const ShownBytes& earlier);
    bool knows(size_t index) const;
    bool changed(size_t index) const { return index < before.size() && before[index] != bytes[index]; }
    // Whether most words that are not zero are floats of an everyday size.
    bool looksLikeFloats() const;
};

ShownBytes bufferBytes(Session& session, EventId event, const std::string& resource, When when);

// `explorer` may be null for a report on a file.
std::shared_ptr<const TextureMemory> textureMemory(Explorer* explorer, const EventReport& report, size_t texture,
                                                   When when);
ShownBytes textureBytes(const std::shared_ptr<const TextureMemory>& memory);

// As the driver submitted them, and at most 256 KiB of their buffer. Throws when nothing is mapped there.
ShownBytes runBytes(Explorer& explorer, const EventReport& report, decode::GpuAddress address);

}  // namespace gpuscope::inspect
