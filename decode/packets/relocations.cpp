// The rules are those of Linux's r600_cs.c and evergreen_cs.c under RADEON_CS_KEEP_TILING_FLAGS, which Mesa always
// sets.
#include "decode/packets/relocations.h"

#include <fmt/core.h>

#include "decode/packets/memory_access.h"
#include "decode/packets/packet_walker.h"

namespace gpuscope::decode {
namespace {

// A NOP names a relocation by its offset in the list, whose entries have this many words.
constexpr uint32_t kEntryWords = 4;

constexpr Field kHighByte{.bits = 8};

class Relocator {
public:
    Relocator(Ring ring, std::span<const uint32_t> words, std::span<const GpuAddress> buffers)
        : ring_(ring), written_(words), buffers_(buffers), result_{{words.begin(), words.end()}} {}

    void relocate(const Packet& packet) {
        first_ = packet.offset / 4;
        nop_ = first_ + uint32_t(packet.words.size());
        if (packet.is("SET_RESOURCE")) {
            resources(packet);
        } else if (packet.format && packet.format->setsRegisters) {
            registers(packet);
        } else if (packet.format) {
            addresses(packet);
        }
    }

    RelocatedBuffer take() { return std::move(result_); }

private:
    bool nopFollows() const { return nop_ + 1 < written_.size() && (written_[nop_] & 0xc000ff00) == 0xc0001000; }

    // On the DMA ring each address takes the list's next entry; on the others, the entry that the next NOP names.
    std::optional<uint32_t> nextBuffer(uint32_t word, std::string_view what) {
        uint32_t entry = 0;
        if (ring_ == Ring::Dma) {
            entry = nextDmaEntry_++;
        } else if (nopFollows()) {
            entry = written_[nop_ + 1] / kEntryWords;
            nop_ += (written_[nop_] >> 16 & 0x3fff) + 2;
        } else {
            result_.faults.push_back({word, fmt::format("{} is not followed by a NOP that names its buffer", what)});
            return std::nullopt;
        }
        if (entry < buffers_.size()) return entry;
        result_.faults.push_back(
            {word, fmt::format("{} takes relocation {}, but the list has {}", what, entry, buffers_.size())});
        return std::nullopt;
    }

    void patchBlocks(uint32_t word, std::string_view what) {
        const auto buffer = nextBuffer(word, what);
        if (!buffer) return;
        result_.relocations.push_back({word, *buffer, uint64_t{written_[word]} << 8});
        result_.words[word] += uint32_t(uint64_t(buffers_[*buffer]) >> 8);
    }

    void patchBytes(uint32_t word, std::optional<FieldPlace> high, std::string_view what) {
        const auto buffer = nextBuffer(word, what);
        if (!buffer) return;
        const uint64_t offset =
            written_[word] | (high ? uint64_t{high->field->extract(written_[high->word]) & 0xff} << 32 : 0);
        const uint64_t address = uint64_t(buffers_[*buffer]) + offset;
        result_.relocations.push_back({word, *buffer, offset});
        result_.words[word] = uint32_t(address);
        if (!high) return;
        uint32_t& upper = result_.words[high->word];
        upper = (upper & ~(0xffU << high->field->low)) | uint32_t(address >> 32 & 0xff) << high->field->low;
    }

    void patchField(const Packet& packet, std::string_view name) {
        if (const auto blocks = packet.find(name, "_256B")) {
            patchBlocks(first_ + blocks->word, packet.format->name);
            return;
        }
        auto high = packet.find(name, "_HI");
        if (high) high->word += first_;
        patchBytes(first_ + packet.find(name, "_LO")->word, high, packet.format->name);
    }

    void registers(const Packet& packet) {
        const RegisterRun run = registerRun(packet);
        for (uint32_t index = 0; index < run.values.size(); ++index) {
            const Register* format = packet.table->at(run.offset + 4 * index);
            if (!format) continue;
            const std::string_view name = format->name;
            if (name.starts_with("CB_COLOR") && name.ends_with("_ATTRIB")) {
                // Its buffer gives the kernel tiling flags, which it is told to ignore.
                nextBuffer(first_ + 2 + index, name);
            } else if (format->fields[0].type == FieldType::Address && !name.starts_with("VGT_DMA_BASE")) {
                const bool optional = name.ends_with("_TILE") || name.ends_with("_FRAG");
                if (!optional || nopFollows()) patchBlocks(first_ + 2 + index, name);
            }
        }
    }

    void resources(const Packet& packet) {
        const uint32_t size = packet.table->resourceWords();
        for (uint32_t start = 2; start + size <= packet.words.size(); start += size) {
            const uint32_t word = first_ + start, type = packet.words[start + size - 1] >> 30;
            constexpr uint32_t kTexture = 2, kBuffer = 3, kFirstMultisampled = 6;
            if (type == kBuffer) patchBytes(word, FieldPlace{word + 2, &kHighByte}, "a vertex fetch constant");
            if (type != kTexture) continue;
            patchBlocks(word + 2, "a texture's BASE_ADDRESS");
            const bool noFmask = (written_[word] & 7) >= kFirstMultisampled && written_[word + 3] == 0 && !nopFollows();
            if (!noFmask) patchBlocks(word + 3, "a texture's MIP_ADDRESS");
        }
    }

    void addresses(const Packet& packet) {
        for (const MemoryAccess& access : memoryAccesses(packet)) patchField(packet, access.field);
        const bool ranged = packet.is("SURFACE_SYNC") && (packet.words[2] != 0xffffffff || packet.words[3] != 0);
        if (ranged || packet.is("STRMOUT_BASE_UPDATE") || packet.is("DISPATCH_INDIRECT") || packet.is("SET_BASE")) {
            patchField(packet, "ADDRESS");
        }
        for (uint32_t index = 0; index < packet.format->words.size(); ++index) {
            if (packet.format->words[index].name != "VGT_DMA_BASE") continue;
            patchBytes(first_ + index, FieldPlace{first_ + index + 1, &kHighByte}, packet.format->name);
        }
    }

    Ring ring_;
    std::span<const uint32_t> written_;
    std::span<const GpuAddress> buffers_;
    RelocatedBuffer result_;
    uint32_t first_ = 0;  // The current packet's header.
    uint32_t nop_ = 0;    // Where its next NOP should be.
    uint32_t nextDmaEntry_ = 0;
};

}  // namespace

RelocatedBuffer relocate(Generation generation, Ring ring, std::span<const uint32_t> words,
                         std::span<const GpuAddress> buffers) {
    Relocator relocator(ring, words, buffers);
    PacketWalker walker(generation, ring, words);
    while (const auto packet = walker.next()) {
        if (packet->fault == PacketFault::None && generation <= Generation::Cayman) relocator.relocate(*packet);
    }
    return relocator.take();
}

}  // namespace gpuscope::decode
