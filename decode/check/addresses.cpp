#include "decode/check/addresses.h"

#include <fmt/core.h>

namespace gpuscope::decode {

std::optional<uint64_t> checkReachable(const Surroundings& around, std::string_view field, GpuAddress address,
                                       Findings& findings) {
    if (!around.rangeAt) return std::nullopt;
    const std::optional<MappedRange> range = around.rangeAt(address);
    if (!range) {
        findings.push_back(
            {Rule::UnmappedAddress, std::string(field), fmt::format("no buffer is mapped at {:#x}", uint64_t(address)),
             "map the buffer before submitting and keep it until the fence signals; check the upper address bits"});
        return std::nullopt;
    }
    if (range->sparse) return std::nullopt;
    if (!range->listed) {
        findings.push_back({Rule::UnlistedBuffer, std::string(field),
                            fmt::format("{:#x} is in the buffer at {:#x}, which the submission does not list, so the "
                                        "kernel may have moved it out",
                                        uint64_t(address), uint64_t(range->start)),
                            "add the buffer to the submission's buffer list"});
        return std::nullopt;
    }
    return uint64_t(range->start) + range->size - uint64_t(address);
}

void checkRange(const Surroundings& around, std::string_view field, GpuAddress address, uint64_t bytes,
                Findings& findings) {
    const auto room = bytes ? checkReachable(around, field, address, findings) : std::nullopt;
    if (!room || bytes <= *room) return;
    findings.push_back(
        {Rule::BufferOverrun, std::string(field),
         fmt::format("{} bytes are reached from {:#x}, but the buffer ends after {}", bytes, uint64_t(address), *room),
         fmt::format("lower the size, or make the buffer {} bytes larger", bytes - *room)});
}

void checkAlignment(std::string_view field, GpuAddress address, uint32_t alignment, Findings& findings) {
    if (uint64_t(address) % alignment == 0) return;
    findings.push_back({Rule::MisalignedAddress, std::string(field),
                        fmt::format("{:#x} is not a multiple of {}", uint64_t(address), alignment),
                        fmt::format("align it to {} bytes", alignment)});
}

}  // namespace gpuscope::decode
