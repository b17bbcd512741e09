// Words from elsewhere: raw binary, hex as people paste it, and the ring dumps of the kernel, umr and Mesa.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::decode {

// The hardware's longest command buffer has a quarter as many.
constexpr size_t kMaxDumpWords = size_t{4} << 20;
constexpr size_t kMaxDumpBytes = size_t{256} << 20;

struct Dump {
    std::vector<uint32_t> words;
    std::string_view form;                // "binary", "hex words", "umr ring".
    std::optional<uint32_t> readPointer;  // Of a ring: the index in `words` that the hardware had reached.
    bool isRing = false;                  // It may start inside a packet.
    std::vector<std::string> notes;       // What was left out, and why.
};

// Text as people save it, with plain line ends and spaces, and with no byte-order mark or colour codes.
std::string plainText(std::string_view bytes);

enum class DumpForm : uint8_t { Detect, Binary, Text };

// Throws when there are no words, too many, or a damaged line among them. `ring` picks one of a dump of several.
Dump readDump(std::string_view bytes, DumpForm form = DumpForm::Detect, Ring ring = Ring::Graphics);

// As readDump, but also knows the binary form of amdgpu's debugfs rings. With a generation, it also starts a ring at
// its first whole packet.
Dump readPacketDump(std::string_view bytes, DumpForm form, std::optional<Generation> generation, Ring ring);

// Drops the words before the first from which packets follow each other without fault.
void skipToFirstPacket(Dump& dump, Generation generation, Ring ring);

}  // namespace gpuscope::decode
