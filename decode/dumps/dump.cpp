#include "decode/dumps/dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "decode/dumps/text_forms.h"
#include "decode/packets/packet_walker.h"
#include "decode/text.h"
#include "decode/text_encoding.h"

namespace gpuscope::decode {
namespace {

bool isControl(unsigned char c) { return c < ' ' && c != '\x1b' && (c < '\t' || c > '\r'); }

// Logs have a stray control character or two. Binary words have many, or else many bytes past ASCII.
bool isText(std::string_view bytes) {
    bytes = bytes.substr(0, 65536);
    const std::string converted = hasUtf16Mark(bytes) ? cleanText(bytes) : "";
    if (!converted.empty()) bytes = converted;
    const auto pastAscii = [](unsigned char c) { return c >= 0x80; };
    return size_t(std::ranges::count_if(bytes, isControl)) <= bytes.size() / 100 &&
           size_t(std::ranges::count_if(bytes, pastAscii)) <= bytes.size() / 4 + text::kByteOrderMark.size();
}

Dump readBinary(std::string_view bytes) {
    Dump dump{.words = std::vector<uint32_t>(bytes.size() / 4), .form = "binary"};
    std::ranges::copy(bytes.substr(0, 4 * dump.words.size()), reinterpret_cast<char*>(dump.words.data()));
    if (const size_t rest = bytes.size() % 4) {
        dump.notes.push_back(fmt::format("left out {} bytes at the end, which are less than a word", rest));
    }
    return dump;
}

Dump readText(std::string_view bytes, Ring ring) {
    const std::string plain = plainText(bytes);
    if (size_t(std::ranges::count(plain, '\n')) > 2 * kMaxDumpWords)
        throw std::runtime_error(fmt::format("the dump has more than {} lines, which is the limit", 2 * kMaxDumpWords));
    std::vector<std::string_view> lines;
    for (std::string_view rest = plain; !rest.empty();) lines.push_back(text::trim(text::takeUntil(rest, '\n')));
    auto dump = readToolDump(lines, ring);
    return dump ? std::move(*dump) : readPlainHex(lines);
}

// /sys/kernel/debug/dri/*/amdgpu_ring_*: the read pointer, two write pointers, and a ring whose size is a power of two.
bool isAmdgpuRing(const std::vector<uint32_t>& words) {
    constexpr size_t kSmallest = 256;
    const size_t size = words.size() - 3;
    return words.size() >= kSmallest + 3 && std::has_single_bit(size) &&
           std::all_of(words.begin(), words.begin() + 3, [&](uint32_t pointer) { return pointer < size; });
}

bool startsWithPackets(Generation generation, Ring ring, std::span<const uint32_t> words) {
    constexpr int kPacketsToAgree = 6;
    PacketWalker walker(generation, ring, words);
    for (int count = 0; count < kPacketsToAgree; ++count) {
        const auto packet = walker.next();
        if (!packet) break;
        if (packet->fault != PacketFault::None) return count > 0 && packet->fault == PacketFault::Truncated;
        // Most data reads as a type 0 header or as an SDMA NOP.
        if (packet->type == PacketType::Type0 && !packet->table->at(registerRun(*packet).offset)) return false;
        if (count == 0 && packet->type == PacketType::Dma && packet->words[0] == 0) return false;
    }
    return true;
}

}  // namespace

std::string plainText(std::string_view bytes) {
    std::string text = cleanText(bytes);
    size_t kept = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\x1b' && text[at + 1] == '[') {
            at = std::min(text.find_first_not_of("0123456789;:?", at + 2), text.size());
            at -= text[at] == '\n';
            continue;
        }
        // In UTF-8, or alone as Windows-1252 has it.
        const bool afterAscii = kept == 0 || uint8_t(text[kept - 1]) < 0x80;
        const bool noBreakSpace = (c == '\xc2' && text[at + 1] == '\xa0') || (c == '\xa0' && afterAscii);
        text[kept++] = noBreakSpace || isControl(c) || c == '\x1b' ? ' ' : c;
    }
    text.resize(kept);
    return text;
}

void skipToFirstPacket(Dump& dump, Generation generation, Ring ring) {
    if (!dump.isRing) return;
    const std::span<const uint32_t> words = dump.words;
    constexpr size_t kLongestPacket = 16385, kWordsToJudgeBy = 2048;
    const size_t limit = std::min<size_t>(dump.readPointer.value_or(words.size() - 1), kLongestPacket);
    const auto from = [&](size_t start) {
        return words.subspan(start, std::min(words.size() - start, kWordsToJudgeBy));
    };
    size_t start = 0;
    while (start <= limit && !startsWithPackets(generation, ring, from(start))) ++start;
    if (start == 0 || start > limit) return;
    dump.words.erase(dump.words.begin(), dump.words.begin() + ptrdiff_t(start));
    if (dump.readPointer) *dump.readPointer -= uint32_t(start);
    dump.notes.push_back(fmt::format("left out the ring's first {} words, which come before any whole packet", start));
}

void unwrapRing(Dump& dump, uint64_t readPointer, uint64_t writePointer) {
    const size_t size = dump.words.size(), first = writePointer % size;
    std::ranges::rotate(dump.words, dump.words.begin() + ptrdiff_t(first));
    dump.isRing = true;
    if (readPointer % size == first) {
        dump.notes.emplace_back("the read pointer equals the write pointer: the hardware had fetched all of this");
    } else {
        dump.readPointer = uint32_t((readPointer % size + size - first) % size);
    }
}

Dump readDump(std::string_view bytes, DumpForm form, Ring ring) {
    if (form == DumpForm::Detect) form = isText(bytes) ? DumpForm::Text : DumpForm::Binary;
    Dump dump = form == DumpForm::Text ? readText(bytes, ring) : readBinary(bytes.substr(0, 4 * kMaxDumpWords + 4));
    if (dump.words.size() > kMaxDumpWords) {
        throw std::runtime_error(fmt::format("the dump has more than {} words, which is the limit", kMaxDumpWords));
    }
    if (dump.words.empty()) throw std::runtime_error("the input holds no 32-bit words, in binary or in hexadecimal");
    return dump;
}

Dump readPacketDump(std::string_view bytes, DumpForm form, std::optional<Generation> generation, Ring ring) {
    Dump dump = readDump(bytes, form, ring);
    if (form == DumpForm::Detect && dump.form == "binary" && isAmdgpuRing(dump.words)) {
        const uint32_t readPointer = dump.words[0], writePointer = dump.words[1];
        dump.words.erase(dump.words.begin(), dump.words.begin() + 3);
        dump.form = "amdgpu ring";
        unwrapRing(dump, readPointer, writePointer);
    }
    if (generation) skipToFirstPacket(dump, *generation, ring);
    return dump;
}

}  // namespace gpuscope::decode
