#include "decode/packets/memory_access.h"

namespace gpuscope::decode {
namespace {

constexpr bool kReads = false, kWrites = true;

class Accesses {
public:
    explicit Accesses(const Packet& packet) : packet_(packet) {}

    uint32_t operator[](std::string_view field) const { return packet_.field(field).value_or(0); }
    bool is(std::string_view name) const { return packet_.is(name); }

    void add(std::string_view field, uint64_t bytes, uint32_t alignment, bool writes) {
        if (const auto address = packet_.address(field)) list.push_back({field, *address, bytes, alignment, writes});
    }

    std::vector<MemoryAccess> list;

private:
    const Packet& packet_;
};

void addCopy(Accesses& packet, uint32_t dataWords) {
    const uint32_t source = packet["SRC_SEL"], target = packet["DST_SEL"];
    if (packet.is("CP_DMA") || packet.is("DMA_DATA")) {
        const uint32_t bytes = packet["BYTE_COUNT"];
        if ((source == 0 || source == 3) && !packet["SAS"]) packet.add("SRC_ADDR", bytes, 1, kReads);
        if ((target == 0 || target == 3) && !packet["DAS"]) packet.add("DST_ADDR", bytes, 1, kWrites);
        return;
    }
    const uint32_t bytes = packet["COUNT_SEL"] ? 8 : 4;
    const uint32_t written = packet.is("WRITE_DATA") && !packet["WR_ONE_ADDR"] ? 4 * dataWords : bytes;
    if (source == 1 || source == 2) packet.add("SRC_ADDR", bytes, 4, kReads);
    if (target == 1 || target == 2 || target == 5) packet.add("DST_ADDR", written, 4, kWrites);
}

void addPm4(Accesses& packet, uint32_t dataWords) {
    if (packet.is("CP_DMA") || packet.is("DMA_DATA") || packet.is("WRITE_DATA") || packet.is("COPY_DATA") ||
        packet.is("COPY_DW")) {
        addCopy(packet, dataWords);
    } else if (packet.is("EVENT_WRITE_EOP") || packet.is("RELEASE_MEM")) {
        constexpr uint32_t kBytes[] = {0, 4, 8, 8, 8, 4, 4, 4};
        if (const uint32_t bytes = kBytes[packet["DATA_SEL"]]) packet.add("ADDRESS", bytes, bytes, kWrites);
    } else if (packet.is("EVENT_WRITE") || packet.is("EVENT_WRITE_ZPASS")) {
        // With PIXEL_PIPE_STAT_CONTROL, the words that would hold an address hold its settings.
        constexpr uint32_t kPixelPipeControl = 56;
        if (packet["EVENT_TYPE"] != kPixelPipeControl) packet.add("ADDRESS", 8, 8, kWrites);
    } else if (packet.is("EVENT_WRITE_EOS") || packet.is("ATOMIC_MEM")) {
        packet.add("ADDRESS", 4, 4, kWrites);
    } else if (packet.is("MEM_WRITE")) {
        const uint32_t bytes = packet["DATA32"] ? 4 : 8;
        packet.add("ADDRESS", bytes, bytes, kWrites);
    } else if (packet.is("MEM_SEMAPHORE")) {
        packet.add("ADDRESS", 8, 8, kWrites);
    } else if (packet.is("WAIT_REG_MEM") || packet.is("WAIT_REG_MEM64")) {
        const uint32_t bytes = packet.is("WAIT_REG_MEM") ? 4 : 8;
        if (packet["MEM_SPACE"]) packet.add("ADDRESS", bytes, bytes, kReads);
    } else if (packet.is("SET_PREDICATION")) {
        if (packet["PRED_OP"]) packet.add("ADDRESS", 4, packet["PRED_OP"] <= 2 ? 16 : 4, kReads);
    } else if (packet.is("STRMOUT_BUFFER_UPDATE")) {
        if (packet["STORE_BUFFER_FILLED_SIZE"]) packet.add("DST_ADDR", 4, 4, kWrites);
        if (packet["OFFSET_SOURCE"] == 2) packet.add("SRC_ADDR", 4, 4, kReads);
    } else if (packet.is("COND_WRITE")) {
        if (packet["POLL_SPACE"]) packet.add("POLL_ADDR", 4, 4, kReads);
        if (packet["WRITE_SPACE"] == 1) packet.add("WRITE_ADDR", 4, 4, kWrites);
    } else if (packet.is("SET_APPEND_CNT")) {
        if (packet["SRC_SELECT"] == 3) packet.add("ADDRESS", 4, 4, kReads);
    } else if (packet.is("COND_EXEC")) {
        packet.add("ADDRESS", 4, 4, kReads);
    } else if (packet.is("LOAD_CONST_RAM") || packet.is("DUMP_CONST_RAM")) {
        packet.add("ADDRESS", uint64_t{4} * packet["NUM_DW"], 4, packet.is("DUMP_CONST_RAM"));
    } else if (const uint32_t words = packet["NUM_DWORDS"]) {
        packet.add("ADDRESS", uint64_t{4} * words, 4, kReads);
    } else if (packet["COUNT_INDIRECT_ENABLE"]) {
        packet.add("COUNT_ADDR", 4, 4, kReads);
    }
}

// Sources come before destinations, which is also the order of the radeon interface's relocations.
void addDma(Accesses& packet, Generation generation, uint32_t dataWords) {
    const bool sdma = generation >= Generation::Gfx7;
    const uint64_t count = packet["COUNT"] + (generation >= Generation::Gfx9 ? 1 : 0);
    const bool inBytes = sdma || packet.is("COPY_BYTES");
    uint64_t bytes = 1;
    uint32_t alignment = 1;
    if (packet.is("COPY_LINEAR") || packet.is("COPY_BYTES") || packet.is("COPY_BROADCAST_LINEAR") ||
        packet.is("CONSTANT_FILL")) {
        bytes = inBytes ? count : 4 * count;
        alignment = inBytes ? 1 : 4;
    } else if (packet.is("WRITE_LINEAR") || packet.is("WRITE_UNTILED")) {
        bytes = uint64_t{4} * dataWords;
        alignment = 4;
    }
    const uint64_t linearBytes = packet.is("COPY_TILED") && !sdma ? 4 * count : 1;
    if (packet["DETILE"]) {
        packet.add("TILED_ADDR", 1, 256, kReads);
        packet.add("LINEAR_ADDR", linearBytes, 4, kWrites);
    } else {
        packet.add("LINEAR_ADDR", linearBytes, 4, kReads);
        packet.add("TILED_ADDR", 1, 256, kWrites);
    }
    packet.add("SRC_ADDR", bytes, alignment, kReads);
    for (const std::string_view target : {"DST_ADDR", "DST1_ADDR", "DST2_ADDR"}) {
        packet.add(target, bytes, alignment, kWrites);
    }
    packet.add("WRITE_ADDR", 8, 8, kWrites);
    if (packet.is("FENCE") || packet.is("ATOMIC") || packet.is("SEMAPHORE")) packet.add("ADDR", 4, 4, kWrites);
    if (packet.is("COND_EXE") || packet["MEM_POLL"]) packet.add("ADDR", 4, 4, kReads);
}

}  // namespace

std::vector<MemoryAccess> memoryAccesses(const Packet& packet) {
    if (!packet.format || packet.format->setsRegisters) return {};
    if (packet.fault == PacketFault::Truncated || packet.fault == PacketFault::BadLength) return {};
    Accesses accesses(packet);
    const size_t described = packet.format->words.size();
    const uint32_t dataWords = packet.words.size() > described ? uint32_t(packet.words.size() - described) : 0;
    if (packet.format->runsBuffer) {
        accesses.add("IB_BASE_ADDR", uint64_t{4} * accesses["IB_SIZE"], packet.type == PacketType::Dma ? 32 : 4,
                     kReads);
    } else if (packet.type == PacketType::Dma) {
        addDma(accesses, packet.table->generation(), dataWords);
    } else {
        addPm4(accesses, dataWords);
    }
    return std::move(accesses.list);
}

}  // namespace gpuscope::decode
