// A dump from elsewhere, read as packets, as descriptors or as constants. What is guessed goes into the dump's notes.
#pragma once

#include "decode/constants/constant_words.h"
#include "decode/descriptors/descriptor.h"
#include "decode/dumps/dump.h"
#include "inspect/hardware/hardware_event.h"

namespace gpuscope::inspect {

struct PacketDump {
    decode::Dump dump;
    HardwareEvent event;
};

// With no chip, the virtual one on which fewest packets and registers are unknown.
PacketDump readPackets(std::string_view bytes, decode::DumpForm form, const decode::Chip* chip, decode::Ring ring);

struct DumpDescriptor {
    uint32_t offset;  // In bytes.
    decode::Descriptor descriptor;
};

// Descriptors and constants are decoded from no more words than this, 1 MiB.
constexpr size_t kMaxShownWords = size_t{1} << 18;

// One after another. From GFX6 on nothing tells a buffer from a sampler, so with no `kind` such words are given as
// both.
std::vector<DumpDescriptor> readDescriptors(decode::Dump& dump, const decode::Chip& chip,
                                            std::optional<decode::DescriptorKind> kind);

std::vector<decode::ConstantWord> readConstants(decode::Dump& dump, std::span<const decode::Member> layout);

}  // namespace gpuscope::inspect
