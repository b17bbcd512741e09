#include "app/cli/output/hardware_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "app/cli/table.h"

namespace gpuscope::cli {
namespace {

using decode::DecodedWord;
using decode::Packet;
using inspect::EventDraw;
using inspect::EventPacket;
using inspect::EventSubmission;
using inspect::HardwareEvent;

std::string hexWord(uint32_t value) { return fmt::format("{:08x}", value); }

Json wordJson(const DecodedWord& word) {
    Json json{{"name", word.name}, {"value", word.value}};
    if (word.registerOffset) json["register"] = *word.registerOffset;
    json["fields"] = Json::object();
    for (const decode::DecodedField& field : word.fields) {
        json["fields"][std::string(field.name())] = field.value;
        if (const std::string_view name = field.format->valueName(field.value); !name.empty()) {
            json["enums"][std::string(field.name())] = name;
        }
    }
    return json;
}

std::span<const decode::Relocation> relocationsOf(const EventSubmission& submission, const EventPacket& entry) {
    return std::span(submission.relocations).subspan(entry.firstRelocation, entry.relocationCount);
}

Json packetJson(const EventSubmission& submission, const EventPacket& entry) {
    const Packet& packet = entry.packet;
    Json json{{"submission", submission.submission.number},
              {"index", &entry - submission.packets.data()},
              {"buffer", addressText(packet.buffer)},
              {"offset", packet.offset},
              {"depth", packet.depth},
              {"name", packet.name()}};
    if (packet.fault != decode::PacketFault::None) json["fault"] = describeFault(packet);
    if (entry.draw) json["draw"] = *entry.draw;
    if (entry.skipped) json["skipped"] = true;
    for (const DecodedWord& word : decodeWords(packet)) json["words"].push_back(wordJson(word));
    for (const decode::Relocation& relocation : relocationsOf(submission, entry)) {
        json["relocations"].push_back({{"word", relocation.word - packet.offset / 4},
                                       {"entry", relocation.buffer},
                                       {"offset", relocation.offset}});
    }
    return json;
}

void printBody(const EventSubmission& submission, const EventPacket& entry, std::span<const DecodedWord> words) {
    const auto relocations = relocationsOf(submission, entry);
    for (size_t index = 1; index < words.size();) {
        const DecodedWord& word = words[index];
        std::string line;
        if (word.fields.empty() && !word.registerOffset) {
            for (const size_t end = std::min(index + 8, words.size()); index < end; ++index) {
                line += (line.empty() ? "" : " ") + hexWord(words[index].value);
            }
        } else {
            const std::string summary = word.summary();
            line = fmt::format("{:08x}    {}{}{}", word.value, word.name,
                               word.name.empty() || summary.empty() ? "" : "  ", summary);
            const auto moved =
                std::ranges::find(relocations, entry.packet.offset / 4 + index, &decode::Relocation::word);
            if (moved != relocations.end())
                line += fmt::format("  [relocation {} + {:#x}]", moved->buffer, moved->offset);
            ++index;
        }
        fmt::print("{:16}{}\n", "", line);
    }
}

std::string_view ownerOf(const HardwareEvent& event, const EventDraw& draw) {
    return !event.isOfEvent ? "" : draw.byApplication ? ", the application's" : ", the driver's own";
}

void printSubmission(const HardwareEvent& event, const EventSubmission& submission,
                     std::optional<uint32_t> readPointer) {
    for (size_t index = 0; index < submission.packets.size(); ++index) {
        const EventPacket& entry = submission.packets[index];
        const Packet& packet = entry.packet;
        if (packet.buffer != decode::GpuAddress{} &&
            (index == 0 || submission.packets[index - 1].packet.buffer != packet.buffer)) {
            fmt::print("  buffer at {}{}\n", addressText(packet.buffer),
                       entry.skipped ? ", a preamble that was not run" : "");
        }
        const std::vector<DecodedWord> words = decodeWords(packet);
        std::string line =
            fmt::format("{:>6}  {:06x}  {:08x}  {}", index, packet.offset, packet.words[0], packet.name());
        if (packet.type == decode::PacketType::Dma) line += "  " + words[0].summary();
        if (packet.type == decode::PacketType::Type3 && packet.words[0] & 1) line += " (predicated)";
        const size_t first = index;
        while (packet.words.size() == 1 && packet.fault == decode::PacketFault::None &&
               index + 1 < submission.packets.size() &&
               submission.packets[index + 1].packet.words[0] == packet.words[0]) {
            ++index;
        }
        if (index > first) line += fmt::format(", {} times", index - first + 1);
        if (entry.draw) {
            const EventDraw& draw = event.draws[*entry.draw];
            line +=
                fmt::format("  <- hardware draw {}{}: {}", *entry.draw, ownerOf(event, draw), draw.hardware.summary());
        }
        if (readPointer && *readPointer - packet.offset / 4 < packet.words.size() + index - first)
            line += "  <- read pointer";
        fmt::print("{}\n", line);
        printBody(submission, entry, words);
        if (packet.fault != decode::PacketFault::None) {
            fmt::print("fault at offset {:#x}: {}\n", packet.offset, describeFault(packet));
        }
    }
    for (const decode::RelocationFault& fault : submission.relocationFaults) {
        fmt::print("fault at offset {:#x}: {}\n", 4 * fault.word, fault.message);
    }
}

std::string setterOf(const HardwareEvent& event, decode::PacketId id) {
    const EventPacket* packet = event.packet(id);
    return fmt::format("{}.{}{}", id.submission, id.packet, packet ? " " + packet->packet.name() : "");
}

Json launchJson(const decode::ShaderLaunch& launch) {
    Json json{{"stage", nameOf(launch.stage)},
              {"code", addressText(launch.code)},
              {"wave_size", launch.waveSize},
              {"vgprs", launch.vgprs},
              {"sgprs", launch.sgprs},
              {"lds_bytes", launch.ldsBytes},
              {"scratch_bytes_per_wave", launch.scratchBytesPerWave}};
    for (const decode::ShaderRole role : launch.roles) json["roles"].push_back(nameOf(role));
    return json;
}

}  // namespace

std::string addressText(decode::GpuAddress address) { return fmt::format("{:#x}", uint64_t(address)); }

Json drawJson(const HardwareEvent& event, const EventDraw& draw) {
    const decode::HardwareDraw& hardware = draw.hardware;
    Json json{{"index", &draw - event.draws.data()},
              {"kind", hardware.kind == decode::LaunchKind::Draw ? "draw" : "dispatch"},
              {"summary", hardware.summary()},
              {"submission", draw.packet.submission},
              {"packet", draw.packet.packet},
              {"shaders", Json::array()}};
    if (event.isOfEvent) json["by_application"] = draw.byApplication;
    for (const decode::ShaderLaunch& launch : hardware.shaders) json["shaders"].push_back(launchJson(launch));
    return json;
}

void printPacketsJson(const HardwareEvent& event, Json head) {
    head["chip"] = event.chip.name;
    for (const char* key : {"submissions", "draws", "faults"}) head[key] = Json::array();
    for (const EventSubmission& submission : event.submissions) {
        const uint64_t number = submission.submission.number;
        head["submissions"].push_back({{"number", number}, {"ring", nameOf(submission.submission.ring)}});
        for (const EventPacket& entry : submission.packets) {
            constexpr size_t kMostListed = 1000;
            if (entry.packet.fault == decode::PacketFault::None || head["faults"].size() == kMostListed) continue;
            head["faults"].push_back(
                {{"submission", number}, {"offset", entry.packet.offset}, {"message", describeFault(entry.packet)}});
        }
        for (const decode::RelocationFault& fault : submission.relocationFaults) {
            head["faults"].push_back({{"submission", number}, {"offset", 4 * fault.word}, {"message", fault.message}});
        }
    }
    for (const EventDraw& draw : event.draws) head["draws"].push_back(drawJson(event, draw));

    // A packet to a line, as they are made: all of them at once could take gigabytes.
    std::string text = head.dump(2, ' ', false, Json::error_handler_t::replace);
    text.resize(text.size() - 2);
    fmt::print("{},\n  \"packets\": [", text);
    std::string_view separator;
    for (const EventSubmission& submission : event.submissions) {
        for (const EventPacket& entry : submission.packets) {
            fmt::print("{}\n    {}", std::exchange(separator, ","), packetJson(submission, entry).dump());
        }
    }
    fmt::print("\n  ]\n}}\n");
}

void printPackets(const HardwareEvent& event, std::optional<uint32_t> readPointer) {
    for (const EventSubmission& submission : event.submissions) {
        const inspect::Submission& about = submission.submission;
        if (submission.memory) {
            fmt::print("submission {}, {} ring{}\n", about.number, nameOf(about.ring),
                       about.state == inspect::SubmissionState::Refused      ? ", refused by the kernel"
                       : about.state == inspect::SubmissionState::Unfinished ? ", never completed"
                                                                             : "");
        }
        printSubmission(event, submission, readPointer);
    }
    if (event.drawsLeftOut)
        fmt::print("note: the last {} draws are not numbered, and their state is not kept\n", event.drawsLeftOut);
}

void printDrawHeading(const HardwareEvent& event, const EventDraw& draw) {
    const std::string others = event.draws.size() > 1 ? fmt::format(" of 0 to {}", event.draws.size() - 1) : "";
    fmt::print("{}, hardware draw {}{}{}: {}\n", event.chip.name, &draw - event.draws.data(), others,
               ownerOf(event, draw), draw.hardware.summary());
}

void printRegisters(const HardwareEvent& event, const EventDraw& draw, bool changedOnly) {
    Table table({"Offset", "Register", "Value", "Was", "Set by", "Fields"});
    for (const inspect::ShownRegister& shown : draw.registers()) {
        if (changedOnly && !shown.changed()) continue;
        const std::string before = !shown.changed() ? "" : shown.before ? hexWord(*shown.before) : "unknown";
        table.add({fmt::format("{:05x}", *shown.word.registerOffset), shown.word.name, hexWord(shown.word.value),
                   before, setterOf(event, shown.setBy), shown.word.summary()});
    }
    table.print();
}

Json registersJson(const HardwareEvent& event, const EventDraw& draw, bool changedOnly) {
    Json list = Json::array();
    for (const inspect::ShownRegister& shown : draw.registers()) {
        if (changedOnly && !shown.changed()) continue;
        Json json = wordJson(shown.word);
        json["changed"] = shown.changed();
        if (shown.changed()) json["before"] = shown.before;
        json["set_by"] = {{"submission", shown.setBy.submission}, {"packet", shown.setBy.packet}};
        if (const EventPacket* packet = event.packet(shown.setBy)) json["set_by"]["name"] = packet->packet.name();
        list.push_back(std::move(json));
    }
    return list;
}

void printWords(std::span<const DecodedWord> words, std::string_view indent) {
    size_t width = 0;
    for (const DecodedWord& word : words) width = std::max(width, word.name.size());
    for (const DecodedWord& word : words) {
        const std::string summary = word.summary();
        fmt::print("{}{:08x}  {:{}}{}\n", indent, word.value, word.name, summary.empty() ? 0 : width + 2, summary);
    }
}

Json descriptorJson(const decode::Descriptor& descriptor) {
    Json json{{"kind", nameOf(descriptor.kind)}, {"summary", descriptor.summary}};
    if (descriptor.kind != decode::DescriptorKind::Sampler) json["address"] = addressText(descriptor.address);
    if (descriptor.kind == decode::DescriptorKind::Buffer) {
        json["bytes"] = descriptor.bytes;
        json["stride"] = descriptor.stride;
    }
    if (const auto& surface = descriptor.surface) {
        json.update({{"width", surface->width},
                     {"height", surface->height},
                     {"depth", surface->depth},
                     {"levels", surface->levels},
                     {"samples", surface->samples}});
    }
    json["words"] = Json::array();
    for (const DecodedWord& word : descriptor.words) json["words"].push_back(wordJson(word));
    return json;
}

void printConstantWords(std::span<const decode::ConstantWord> words, std::string_view indent) {
    Table table({">Offset", "Hex", ">Integer", ">Float", "Read", "Holds", "Type", "Value"});
    for (const decode::ConstantWord& word : words) {
        // By WordUse.
        constexpr std::string_view kRead[] = {"", "no", "maybe", "yes"};
        const uint32_t value = word.value.value_or(0);
        table.add({std::to_string(word.offset), word.value ? hexWord(value) : "unknown",
                   word.value ? std::to_string(int32_t(value)) : "",
                   word.value ? fmt::format("{}", std::bit_cast<float>(value)) : "",
                   std::string(kRead[size_t(word.use)]), word.name, word.type, word.text});
    }
    table.print(indent);
}

Json constantWordJson(const decode::ConstantWord& word) {
    Json json{{"offset", word.offset}, {"hex", nullptr}, {"integer", nullptr}, {"float", nullptr}};
    if (word.value) {
        json.update({{"hex", "0x" + hexWord(*word.value)},
                     {"integer", int32_t(*word.value)},
                     {"float", std::bit_cast<float>(*word.value)}});
    }
    if (!word.name.empty()) {
        json.update({{"name", word.name}, {"type", word.type}, {"value", word.text}, {"implicit", word.isImplicit}});
    }
    if (word.use != decode::WordUse::Unknown) json["use"] = nameOf(word.use);
    return json;
}

}  // namespace gpuscope::cli
