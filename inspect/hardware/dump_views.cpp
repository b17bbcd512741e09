#include "inspect/hardware/dump_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/packets/packet_walker.h"

namespace gpuscope::inspect {
namespace {

using decode::DescriptorKind;

size_t misfits(const decode::Chip& chip, decode::Ring ring, std::span<const uint32_t> words) {
    constexpr size_t kWordsToTry = 16384;
    size_t count = 0;
    decode::PacketWalker walker(chip.generation, ring, words.first(std::min(words.size(), kWordsToTry)));
    while (const auto packet = walker.next()) {
        if (packet->fault != decode::PacketFault::None) count += packet->words.size();
        for (const decode::DecodedWord& word : decodeWords(*packet)) {
            uint32_t unnamedBits = word.value;
            for (const decode::DecodedField& field : word.fields) unnamedBits &= ~field.format->mask();
            if (word.registerOffset && (word.fields.empty() || unnamedBits)) ++count;
        }
    }
    return count;
}

const decode::Chip& bestChip(decode::Dump& dump, decode::Ring ring) {
    std::vector<const decode::Chip*> best;
    size_t fewest = SIZE_MAX;
    for (const decode::Chip& chip : decode::virtualChips()) {
        const size_t count = misfits(chip, ring, dump.words);
        if (count < fewest) best.clear();
        if (count <= fewest) best.push_back(&chip);
        fewest = std::min(fewest, count);
    }
    const decode::Chip& chosen = *best[(best.size() - 1) / 2];
    const std::string others = best.size() > 1 ? fmt::format(", one of {} chips that it fits alike", best.size()) : "";
    dump.notes.push_back(fmt::format("decoded for {}{}; name the chip with --gpu", chosen.name, others));
    return chosen;
}

void checkSize(const decode::Dump& dump) {
    if (dump.words.size() <= kMaxShownWords) return;
    throw std::runtime_error(
        fmt::format("the input has {} words; the limit here is {}", dump.words.size(), kMaxShownWords));
}

std::vector<DescriptorKind> likelyKinds(decode::Generation generation, std::span<const uint32_t> words) {
    const uint32_t imageWords = descriptorWords(generation, DescriptorKind::Image);
    if (generation <= decode::Generation::Cayman) {
        if (words.size() < imageWords) return {DescriptorKind::Sampler};
        return {words[imageWords - 1] >> 30 & 1 ? DescriptorKind::Buffer : DescriptorKind::Image};
    }
    // An image's TYPE has the top bit of the fourth word set, and a buffer's has it clear.
    if (words.size() >= 4 && words[3] >> 31)
        return {words.size() >= imageWords ? DescriptorKind::Image : DescriptorKind::Sampler};
    return {DescriptorKind::Buffer, DescriptorKind::Sampler};
}

}  // namespace

PacketDump readPackets(std::string_view bytes, decode::DumpForm form, const decode::Chip* chip, decode::Ring ring) {
    decode::Dump dump = decode::readPacketDump(bytes, form, std::nullopt, ring);
    if (!chip) chip = &bestChip(dump, ring);
    skipToFirstPacket(dump, chip->generation, ring);
    HardwareEvent event = decodeDump(*chip, ring, dump.words);
    return {std::move(dump), std::move(event)};
}

std::vector<DumpDescriptor> readDescriptors(decode::Dump& dump, const decode::Chip& chip,
                                            std::optional<DescriptorKind> kind) {
    checkSize(dump);
    std::vector<DumpDescriptor> found;
    bool guessed = false;
    for (std::span<const uint32_t> rest = dump.words; !rest.empty();) {
        const std::vector<DescriptorKind> kinds = kind ? std::vector{*kind} : likelyKinds(chip.generation, rest);
        const size_t size = descriptorWords(chip.generation, kinds[0]);
        if (rest.size() < size && !found.empty()) {
            dump.notes.push_back(
                fmt::format("left out the last {} words, which are less than a descriptor", rest.size()));
            break;
        }
        const auto offset = uint32_t(4 * (dump.words.size() - rest.size()));
        for (const DescriptorKind each : kinds)
            found.push_back({offset, decodeDescriptor(chip.generation, each, rest)});
        guessed |= kinds.size() > 1;
        rest = rest.subspan(std::min(size, rest.size()));
    }
    if (guessed)
        dump.notes.emplace_back("four words may be a buffer or a sampler, so both are shown; choose with --kind");
    return found;
}

std::vector<decode::ConstantWord> readConstants(decode::Dump& dump, std::span<const decode::Member> layout) {
    checkSize(dump);
    const auto beyond = std::ranges::find_if(
        layout, [&](const decode::Member& member) { return member.end() > 4 * dump.words.size(); });
    if (beyond != layout.end()) {
        dump.notes.push_back(fmt::format("the input has {} bytes, and {} reaches to {}", 4 * dump.words.size(),
                                         beyond->name, beyond->end()));
    }
    return decode::labelWords(std::vector<std::optional<uint32_t>>(dump.words.begin(), dump.words.end()), layout);
}

}  // namespace gpuscope::inspect
