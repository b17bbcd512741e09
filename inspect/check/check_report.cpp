#include "inspect/check/check_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "decode/check/draw_checks.h"
#include "decode/check/packet_checks.h"
#include "decode/check/waits.h"
#include "decode/packets/register_pairs.h"
#include "inspect/cancellation.h"

namespace gpuscope::inspect {
namespace {

using decode::Finding;
using decode::Rule;

constexpr size_t kMaxInFlightLines = 64;

decode::Surroundings surroundingsOf(const SubmissionMemory* memory) {
    if (!memory) return {};
    return {memory, [memory](decode::GpuAddress address) -> std::optional<decode::MappedRange> {
                const auto mapping = memory->mappingAt(address);
                if (!mapping) return std::nullopt;
                return decode::MappedRange{mapping->address, mapping->size, mapping->listed, mapping->sparse};
            }};
}

PacketPlace placeOf(const decode::Packet& packet, uint32_t index) {
    return {index, packet.name(), packet.buffer, packet.offset};
}

std::vector<std::string> describeWork(const HardwareEvent& event, const EventSubmission& submission) {
    std::vector<std::string> lines;
    size_t count = 0;
    for (size_t index = 0; index < submission.packets.size(); ++index) {
        const EventPacket& entry = submission.packets[index];
        const bool waits = entry.packet.is("WAIT_REG_MEM") || entry.packet.is("MEM_SEMAPHORE");
        if ((!entry.draw && !waits && entry.packet.type != decode::PacketType::Dma) || ++count > kMaxInFlightLines)
            continue;
        std::string& line = lines.emplace_back(fmt::format("packet {}: {}", index, entry.packet.name()));
        if (const auto address = entry.packet.address("ADDRESS"); address && waits)
            line += fmt::format(" on {:#x}", uint64_t(*address));
        if (!entry.draw) continue;
        const decode::HardwareDraw& draw = event.draws[*entry.draw].hardware;
        line += ", " + draw.summary();
        for (const decode::ShaderLaunch& shader : draw.shaders)
            line += fmt::format("; {} at {:#x}", nameOf(shader.stage), uint64_t(shader.code));
    }
    if (count > lines.size()) lines.push_back(fmt::format("and {} more", count - lines.size()));
    return lines;
}

Finding outcomeOf(const Submission& submission) {
    if (submission.state == SubmissionState::Unfinished) {
        return {Rule::Unfinished, "", "it had not completed when the device was lost or the program ended",
                "the cause is in the first such submission of a ring; 'gpuscope diff' compares it with one that works"};
    }
    const bool isLoss = submission.error == ECANCELED;
    return {Rule::Refused, "",
            isLoss ? "the kernel refused it, because the device is lost"
                   : fmt::format("the kernel refused it: {}", std::strerror(submission.error)),
            isLoss ? "the cause is in this submission or an earlier one" : "the kernel's log gives its reason"};
}

class Checker {
public:
    explicit Checker(const decode::Chip& chip) : draws_(chip) {}

    void check(const HardwareEvent& event) {
        for (const EventSubmission& submission : event.submissions) {
            ++report_.submissions;
            checkRelocations(submission);
            const decode::Surroundings around = surroundingsOf(submission.memory.get());
            for (uint32_t index = 0; index < submission.packets.size(); ++index)
                checkPacket(event, submission, index, around);
            if (submission.submission.state == SubmissionState::Accepted) continue;
            add({outcomeOf(submission.submission), submission.submission, std::nullopt, 0,
                 describeWork(event, submission)});
        }
    }

    CheckReport finish() {
        for (const auto& [id, finding] : waits_.endlessWaits()) {
            const auto& [submission, place] = waitPlaces_.at({id.submission, id.packet});
            add({finding, submission, place});
        }
        std::ranges::stable_sort(report_.findings, {}, [](const PlacedFinding& placed) {
            return std::pair(placed.submission.number, placed.packet ? placed.packet->index : UINT32_MAX);
        });
        return std::move(report_);
    }

private:
    void checkPacket(const HardwareEvent& event, const EventSubmission& submission, uint32_t index,
                     const decode::Surroundings& around) {
        const EventPacket& entry = submission.packets[index];
        const decode::Packet& packet = entry.packet;
        const Submission& about = submission.submission;
        ++report_.packets;
        decode::Findings findings;
        decode::checkPacket(packet, about.ring, around, findings);
        if (entry.draw) {
            ++report_.draws;
            draws_.check(event.draws[*entry.draw].hardware, around, findings);
        }
        for (Finding& finding : findings) add({std::move(finding), about, placeOf(packet, index)});

        const decode::PacketId id{uint32_t(about.number), index};
        if (waits_.see(packet, id, about.context << 2 | uint32_t(about.ring), around.memory)) {
            waitPlaces_[{id.submission, id.packet}] = {about, placeOf(packet, index)};
        }
        const decode::RegisterRun run = decode::registerRun(packet);
        for (uint32_t offset = run.offset; offset < run.offset + run.values.size_bytes(); offset += 4) {
            if (!packet.table->at(offset)) report_.unnamedRegisters.insert(offset);
        }
        for (const decode::RegisterPair& pair : decode::registerPairs(packet)) {
            if (!packet.table->at(pair.offset)) report_.unnamedRegisters.insert(pair.offset);
        }
    }

    void checkRelocations(const EventSubmission& submission) {
        for (const decode::RelocationFault& fault : submission.relocationFaults) {
            const auto after = std::ranges::upper_bound(submission.packets, fault.word * 4, {},
                                                        [](const EventPacket& entry) { return entry.packet.offset; });
            if (after == submission.packets.begin()) continue;
            const auto index = uint32_t(after - submission.packets.begin() - 1);
            add({{Rule::Relocation, "", fault.message,
                  "add the buffer to the relocation list; on the graphics ring, follow the packet with a NOP that "
                  "holds 4 times its index"},
                 submission.submission,
                 placeOf(submission.packets[index].packet, index)});
        }
    }

    void add(PlacedFinding placed) {
        auto key = std::tuple(placed.finding.rule, placed.finding.field, placed.finding.problem);
        // What was in flight differs from one submission to the next.
        if (const auto seen = seen_.find(key); seen != seen_.end() && placed.finding.rule != Rule::Unfinished) {
            ++report_.findings[seen->second].repeats;
        } else if (report_.findings.size() < kMaxFindings) {
            seen_[std::move(key)] = report_.findings.size();
            report_.findings.push_back(std::move(placed));
        } else {
            ++report_.findingsLeftOut;
        }
    }

    decode::DrawChecker draws_;
    decode::WaitChecker waits_;
    std::map<std::pair<uint32_t, uint32_t>, std::pair<Submission, PacketPlace>> waitPlaces_;
    std::map<std::tuple<Rule, std::string, std::string>, size_t> seen_;
    CheckReport report_;
};

}  // namespace

CheckReport checkRun(const RunData& data) {
    HardwareRun run(data);
    Checker checker(data.chip());
    for (const Submission& submission : data.submissions()) {
        throwIfCancelled(submission.number, data.submissions().size());
        checker.check(run.submissions({&submission, 1}));
    }
    return checker.finish();
}

CheckReport checkDump(const HardwareEvent& dump) {
    Checker checker(dump.chip);
    checker.check(dump);
    return checker.finish();
}

}  // namespace gpuscope::inspect
