// The registers of one ring as packets set them, each with the packet that set it last.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::decode {

// The caller's numbers for a packet: its submission, and its place in the walk of that submission.
struct PacketId {
    uint32_t submission = 0;
    uint32_t packet = 0;

    bool operator==(const PacketId&) const = default;
};

struct SetRegister {
    uint32_t offset;
    uint32_t value;
    PacketId setBy;
};

// A register that no packet has set is unknown, not zero. Copies are cheap: they share what neither has changed.
class RegisterState {
public:
    explicit RegisterState(Generation generation) : table_(&RegisterTable::of(generation)) {}

    const RegisterTable& table() const { return *table_; }
    Generation generation() const { return table_->generation(); }

    // `memory` serves the packets that load registers from it. What cannot be read there becomes unknown.
    void apply(const Packet& packet, PacketId id = {}, const GpuMemory* memory = nullptr);
    void set(uint32_t offset, uint32_t value, PacketId id = {});

    std::optional<SetRegister> at(uint32_t offset) const;
    std::optional<uint32_t> value(uint32_t offset) const;
    // Absent where the register is unknown, or the generation has no such register or field.
    std::optional<uint32_t> value(std::string_view name) const;
    std::optional<uint32_t> field(std::string_view name, std::string_view fieldName) const;

    // Where SET_BASE last said that the arguments of indirect draws and dispatches are.
    std::optional<GpuAddress> argumentBase() const { return argumentBase_; }

    // By offset.
    std::vector<SetRegister> all() const;

private:
    static constexpr uint32_t kPageWords = 64;
    struct Page {
        uint64_t known = 0;
        std::array<uint32_t, kPageWords> values{};
        std::array<PacketId, kPageWords> setBy{};
    };

    Page& writablePage(uint32_t word);
    void setRun(RegisterRun run, PacketId id);
    void forget(uint32_t offset, uint32_t count);
    void load(uint32_t offset, uint32_t count, GpuAddress from, PacketId id, const GpuMemory* memory);
    void applyLoad(const Packet& packet, PacketId id, const GpuMemory* memory);
    void applyCopy(const Packet& packet, PacketId id, const GpuMemory* memory);
    void applyOther(const Packet& packet, PacketId id, const GpuMemory* memory);

    const RegisterTable* table_;
    std::array<uint16_t, kRegisterSpaceBytes / 4 / kPageWords> pageNumbers_{};  // Counted from 1; 0 is no page.
    std::vector<std::shared_ptr<Page>> pages_;
    std::optional<GpuAddress> argumentBase_;
};

}  // namespace gpuscope::decode
