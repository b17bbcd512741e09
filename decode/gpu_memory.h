// GPU memory as the decoders see it: addresses, and bytes that may or may not be known.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpuscope::decode {

enum class GpuAddress : uint64_t {};

// Addresses have 48 bits. Shaders and descriptors may hold them sign-extended.
constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;

constexpr GpuAddress operator+(GpuAddress address, uint64_t bytes) { return GpuAddress{uint64_t(address) + bytes}; }

// How a range of bytes came to be known.
enum class Origin : uint8_t {
    Unknown,
    Read,      // Copied from the driver's own buffer.
    Executed,  // Written by a virtual chip.
    Derived,   // The API's contents, placed by the real descriptor.
};

class GpuMemory {
public:
    virtual ~GpuMemory() = default;

    // Fills `out` from `address` on and returns how many bytes were known; it stops at the first that is not.
    virtual size_t read(GpuAddress address, std::span<std::byte> out) const = 0;
};

}  // namespace gpuscope::decode
