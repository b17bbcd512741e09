// One of Mesa's own command buffers, to be damaged in the capture and checked again.
#pragma once

#include <gtest/gtest.h>

#include "decode/packets/packet_walker.h"
#include "decode/packets/register_pairs.h"
#include "inspect/check/check_report.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {

// The buffer that holds the program's own draw or dispatch. Edits are undone when it is destroyed.
class PlantedStream {
public:
    PlantedStream(Recording& recording, decode::LaunchKind kind) : recording_(recording) {
        const inspect::RunData& data = *recording.data;
        const inspect::HardwareEvent event = inspect::HardwareRun(data).submissions(data.submissions(), kind);
        const decode::PacketId id = event.draw(std::nullopt).packet;
        const auto buffers = data.commandBuffers(data.submissions()[id.submission]);
        words = buffers.back().words;
        address = uint64_t(buffers.back().address);
        launch = event.packet(id)->packet.offset / 4;
        submission_ = id.submission;
        position_ = buffers.size() - 1;
        recording.file->database().execute("BEGIN");
    }
    ~PlantedStream() { recording_.file->database().rollBack(); }

    decode::Generation generation() const { return recording_.data->chip().generation; }

    // The index of the word that last sets a register before the launch, and of that packet's header.
    std::pair<size_t, size_t> writeOf(std::string_view name) const {
        const decode::Register* target = decode::RegisterTable::of(generation()).named(name);
        std::optional<std::pair<size_t, size_t>> found;
        decode::PacketWalker walker(generation(), decode::Ring::Graphics, std::span(words).first(launch));
        while (const auto packet = walker.next()) {
            for (const decode::RegisterPair& pair : registerPairs(*packet))
                if (target && target->offset == pair.offset)
                    found = {packet->offset / 4 + pair.word, packet->offset / 4};
            const decode::RegisterRun run = registerRun(*packet);
            if (!target || target->offset - run.offset >= run.values.size_bytes()) continue;
            found = {run.values.data() - words.data() + (target->offset - run.offset) / 4, packet->offset / 4};
        }
        if (!found) throw std::runtime_error("the stream does not set " + std::string(name));
        return *found;
    }

    uint32_t& value(std::string_view name) { return words[writeOf(name).first]; }

    void set(std::string_view name, std::string_view fieldName, uint32_t number) {
        setIn(name, name, fieldName, number);
    }

    // For a register whose fields are those of the word `format`.
    void setIn(std::string_view name, std::string_view format, std::string_view fieldName, uint32_t number) {
        const decode::Field* field = decode::RegisterTable::of(generation()).word(format)->field(fieldName);
        if (!field) throw std::runtime_error("there is no field " + std::string(fieldName));
        value(name) = (value(name) & ~field->mask()) | (number << field->low & field->mask());
    }

    void insertPacket(uint32_t opcode, std::vector<uint32_t> body) {
        body.insert(body.begin(), 0xc0000000 | uint32_t(body.size() - 1) << 16 | opcode << 8);
        words.insert(words.begin() + ptrdiff_t(launch), body.begin(), body.end());
        launch += body.size();
    }

    // Sets a register just before the launch, whatever set it earlier.
    void insertWrite(std::string_view name, uint32_t number) {
        const decode::RegisterTable& table = decode::RegisterTable::of(generation());
        const uint32_t offset = table.named(name)->offset;
        for (const uint8_t opcode : {0x68, 0x69, 0x76}) {
            const decode::PacketFormat* format = table.pm4Packet(opcode);
            if (format && offset >= format->firstRegister && offset < format->endRegister)
                insertPacket(opcode, {(offset - format->firstRegister) / 4, number});
        }
    }

    void update(const std::string& assignment) const {
        recording_.file->database().prepare("UPDATE submissions SET " + assignment + " WHERE id = ?").run(submission_);
    }

    void emptyBufferList() const { update("buffers = " + std::to_string(int64_t(recording_.file->blobs().put({})))); }

    inspect::CheckReport check() const {
        storage::CaptureFile& file = *recording_.file;
        file.database()
            .prepare("UPDATE command_buffers SET blob = ? WHERE submission = ? AND position = ?")
            .run(file.blobs().put(std::as_bytes(std::span(words))), submission_, position_);
        return inspect::checkRun(inspect::RunData(file, recording_.recorded.run));
    }

    std::vector<uint32_t> words;
    uint64_t address = 0;
    size_t launch = 0;  // The index of the draw's or dispatch's header.

private:
    Recording& recording_;
    uint64_t submission_ = 0;
    size_t position_ = 0;
};

}  // namespace gpuscope::test
