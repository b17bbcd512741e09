#include "decode/packets/register_state.h"

#include <algorithm>

#include "decode/packets/register_pairs.h"

namespace gpuscope::decode {
namespace {

constexpr uint32_t kFirstShRegister = 0xb000;
// On GFX9, a write to SPI_SHADER_USER_DATA_COMMON goes to every graphics stage.
constexpr uint32_t kCommonUserData = 0xb530, kGraphicsUserData[] = {0xb030, 0xb130, 0xb330, 0xb430};

}  // namespace

RegisterState::Page& RegisterState::writablePage(uint32_t word) {
    uint16_t& number = pageNumbers_[word / kPageWords];
    if (number == 0) {
        pages_.push_back(std::make_shared<Page>());
        number = uint16_t(pages_.size());
    }
    std::shared_ptr<Page>& page = pages_[number - 1];
    if (page.use_count() > 1) page = std::make_shared<Page>(*page);
    return *page;
}

void RegisterState::set(uint32_t offset, uint32_t value, PacketId id) {
    if (offset >= kRegisterSpaceBytes) return;
    Page& page = writablePage(offset / 4);
    const uint32_t slot = offset / 4 % kPageWords;
    page.known |= uint64_t{1} << slot;
    page.values[slot] = value;
    page.setBy[slot] = id;
}

void RegisterState::setRun(RegisterRun run, PacketId id) {
    for (const uint32_t value : run.values) {
        set(run.offset, value, id);
        run.offset += 4;
    }
}

void RegisterState::forget(uint32_t offset, uint32_t count) {
    const uint32_t end = std::min(offset / 4 + count, kRegisterSpaceBytes / 4);
    for (uint32_t word = offset / 4; word < end;) {
        const uint32_t inPage = std::min(end - word, kPageWords - word % kPageWords);
        const uint64_t bits = (~uint64_t{0} >> (kPageWords - inPage)) << word % kPageWords;
        if (pageNumbers_[word / kPageWords] != 0) writablePage(word).known &= ~bits;
        word += inPage;
    }
}

void RegisterState::load(uint32_t offset, uint32_t count, GpuAddress from, PacketId id, const GpuMemory* memory) {
    forget(offset, count);
    if (!memory) return;
    std::vector<uint32_t> values(count);
    values.resize(memory->read(from, std::as_writable_bytes(std::span(values))) / 4);
    setRun({offset, values}, id);
}

void RegisterState::apply(const Packet& packet, PacketId id, const GpuMemory* memory) {
    if (packet.type == PacketType::Type0 || (packet.format && packet.format->setsRegisters)) {
        const RegisterRun run = registerRun(packet);
        setRun(run, id);
        if (run.offset - kCommonUserData < 4 * 32 && generation() == Generation::Gfx9) {
            for (const uint32_t stage : kGraphicsUserData)
                setRun({run.offset - kCommonUserData + stage, run.values}, id);
        }
        return;
    }
    if (packet.type != PacketType::Type3 || packet.fault != PacketFault::None) return;
    if (!packet.format->loadsRegisters) {
        applyOther(packet, id, memory);
        return;
    }
    for (size_t index = 1; index < std::min(packet.words.size(), packet.format->words.size()); ++index) {
        if (const Register* target = packet.format->words[index].target) set(target->offset, packet.words[index], id);
    }
    if (!packet.format->name.ends_with("INDIRECT") && !packet.format->name.ends_with("INDIRECT_MULTI")) return;
    // The command processor fills these user SGPRs from the draw's arguments, as it runs.
    for (const std::string_view place : {"BASE_VTX_LOC", "START_INST_LOC", "DRAW_INDEX_LOC"}) {
        if (const uint32_t word = packet.field(place).value_or(0)) forget(kFirstShRegister + 4 * word, 1);
    }
}

void RegisterState::applyLoad(const Packet& packet, PacketId id, const GpuMemory* memory) {
    const uint32_t first = packet.format->firstRegister, room = (packet.format->endRegister - first) / 4;
    const GpuAddress from = *packet.address("ADDRESS");
    const auto loadRange = [&](uint32_t word, uint32_t count, GpuAddress source) {
        if (word < room) load(first + 4 * word, std::min(count, room - word), source, id, memory);
    };
    if (const auto word = packet.field("REG_OFFSET")) {
        // With DATA_FORMAT set, memory holds offsets as well as values; no driver that is known here asks for that.
        if (*packet.field("DATA_FORMAT") == 0) loadRange(*word, *packet.field("NUM_DWORDS"), from);
        return;
    }
    // Ranges that add up to more than there are registers can only repeat themselves.
    uint32_t loaded = 0;
    for (size_t index = 3; index + 1 < packet.words.size() && loaded < room; index += 2) {
        const uint32_t word = packet.words[index] & 0xffff, count = packet.words[index + 1] & 0x3fff;
        loadRange(word, count, from + uint64_t{4} * word);
        loaded += count;
    }
}

void RegisterState::applyCopy(const Packet& packet, PacketId id, const GpuMemory* memory) {
    const uint32_t target = (*packet.field("DST_ADDR_LO") & 0x3ffff) * 4;
    if (packet.is("WRITE_DATA")) {
        const auto values = packet.words.subspan(4);
        setRun({target, *packet.field("WR_ONE_ADDR") && !values.empty() ? values.last(1) : values}, id);
        return;
    }
    const uint32_t source = *packet.field("SRC_SEL"), low = *packet.field("SRC_ADDR_LO");
    constexpr uint32_t kMemory = 1, kCache = 2, kImmediate = 5;
    if (source == kImmediate) {
        set(target, low, id);
    } else {
        load(target, 1, *packet.address("SRC_ADDR"), id, source == kMemory || source == kCache ? memory : nullptr);
    }
}

void RegisterState::applyOther(const Packet& packet, PacketId id, const GpuMemory* memory) {
    if (packet.is("CLEAR_STATE")) {
        for (const RegisterValue& cleared : table_->clearState()) set(cleared.offset, cleared.value, id);
    } else if (packet.is("SET_BASE")) {
        constexpr uint32_t kIndirectArguments = 1;
        if (packet.field("BASE_INDEX") == kIndirectArguments) argumentBase_ = packet.address("ADDRESS");
    } else if (packet.is("DISPATCH_INDIRECT")) {
        // The initiator's place depends on the ring, so the table cannot name it as a target.
        set(table_->named("COMPUTE_DISPATCH_INITIATOR")->offset, packet.words.back(), id);
    } else if (packet.is("CONTEXT_REG_RMW")) {
        const uint32_t offset = packet.format->firstRegister + 4 * *packet.field("REG_OFFSET");
        const uint32_t mask = *packet.field("MASK"), data = *packet.field("DATA");
        if (const auto old = at(offset)) set(offset, (old->value & ~mask) | (data & mask), id);
    } else if (packet.format->endRegister != 0 && packet.format->name.starts_with("SET_")) {
        for (const RegisterPair& pair : registerPairs(packet)) set(pair.offset, packet.words[pair.word], id);
    } else if (packet.format->endRegister != 0) {
        applyLoad(packet, id, memory);
    } else if (packet.is("WRITE_DATA") || packet.is("COPY_DATA") || packet.is("COPY_DW")) {
        if (packet.field("DST_SEL") == 0U) applyCopy(packet, id, memory);
    }
}

std::optional<SetRegister> RegisterState::at(uint32_t offset) const {
    if (offset >= kRegisterSpaceBytes) return std::nullopt;
    const uint16_t number = pageNumbers_[offset / 4 / kPageWords];
    if (number == 0) return std::nullopt;
    const Page& page = *pages_[number - 1];
    const uint32_t slot = offset / 4 % kPageWords;
    if (!(page.known >> slot & 1)) return std::nullopt;
    return SetRegister{offset, page.values[slot], page.setBy[slot]};
}

std::optional<uint32_t> RegisterState::value(uint32_t offset) const {
    const auto found = at(offset);
    return found ? std::optional(found->value) : std::nullopt;
}

std::optional<uint32_t> RegisterState::value(std::string_view name) const {
    const Register* format = table_->named(name);
    return format ? value(format->offset) : std::nullopt;
}

std::optional<uint32_t> RegisterState::field(std::string_view name, std::string_view fieldName) const {
    const auto word = value(name);
    const Field* format = word ? table_->named(name)->field(fieldName) : nullptr;
    return format ? std::optional(format->extract(*word)) : std::nullopt;
}

std::vector<SetRegister> RegisterState::all() const {
    std::vector<SetRegister> registers;
    for (uint32_t page = 0; page < pageNumbers_.size(); ++page) {
        for (uint32_t slot = 0; pageNumbers_[page] != 0 && slot < kPageWords; ++slot) {
            if (const auto found = at(4 * (page * kPageWords + slot))) registers.push_back(*found);
        }
    }
    return registers;
}

}  // namespace gpuscope::decode
