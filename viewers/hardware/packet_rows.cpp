#include "viewers/hardware/packet_rows.h"

#include "viewers/hardware/address_links.h"
#include "viewers/hardware/word_rows.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Check = std::shared_ptr<const CheckReport>;

std::string problemOf(const decode::Finding& finding) {
    return finding.field.empty() ? finding.problem : finding.field + ": " + finding.problem;
}

// The address that a field is a part of.
std::optional<decode::GpuAddress> addressIn(const decode::Packet& packet, const decode::DecodedWord& word) {
    for (const decode::DecodedField& field : word.fields) {
        const std::string_view name = field.name();
        if (field.format->type == decode::FieldType::Address && (name.ends_with("_LO") || name.ends_with("_256B")))
            return packet.address(name.substr(0, name.rfind('_')));
    }
    return std::nullopt;
}

Row rowOfWord(const EventReport& report, const decode::Packet& packet, const decode::DecodedWord& word, size_t place) {
    Row row = wordRow(word);
    if (word.name.empty()) row.cells[0] = {formatted("word {}", place), Tone::Faint};
    if (word.registerOffset && report.draw) row.cells[0].link = Link{Link::To::Register, *word.registerOffset};
    const std::optional<decode::GpuAddress> address = word.registerOffset ? std::nullopt : addressIn(packet, word);
    row.cells[1].link = address ? linkToByte(report, *address) : linkToTarget(report, word);
    return row;
}

// Addresses first, as they tell one copy or wait from the next.
QString summaryOf(const decode::Packet& packet, std::span<const decode::DecodedWord> words) {
    QString addresses, rest;
    for (const decode::DecodedWord& word :
         words.first(std::min<size_t>(words.size(), 10)).subspan(packet.type != decode::PacketType::Dma)) {
        if (word.registerOffset) {
            rest += formatted("{}={:x} ", word.name, word.value);
        } else if (!decode::registerRun(packet).offset) {
            if (const std::optional<decode::GpuAddress> address = addressIn(packet, word))
                addresses += formatted("{}={:#x} ", word.name, uint64_t(*address)).remove("_LO").remove("_256B");
            else
                rest += toQt(word.summary()) + ' ';
        }
    }
    return (addresses + rest).simplified();
}

Row packetRow(const Report& report, const Check& check, const EventSubmission& submission, size_t index) {
    const EventPacket& entry = submission.packets[index];
    const decode::Packet& packet = entry.packet;
    const auto words = std::make_shared<std::vector<decode::DecodedWord>>(decodeWords(packet));
    Row row{{{formatted("{:3} {}", index, packet.name()), entry.skipped ? Tone::Faint : Tone::Text},
             {summaryOf(packet, *words), Tone::Faint}}};
    row.tip = formatted("{} words at {:#x} + {:#x}{}", words->size(), uint64_t(packet.buffer), packet.offset,
                        entry.skipped ? ", in a preamble that was not run" : "");
    if (entry.draw) {
        const EventDraw& draw = report->hardware->draws[*entry.draw];
        row.cells[0].tone = Tone::Good;
        row.cells[1] = {toQt(draw.hardware.summary()), Tone::Text, Link{Link::To::Draw, *entry.draw},
                        draw.byApplication || !report->event ? "" : "(the driver's own)"};
    }
    if (report->readPointer && *report->readPointer - packet.offset < packet.words.size_bytes())
        row.cells[1] = {"the hardware had read up to here", Tone::Changed, {}, row.cells[1].text};
    std::vector<Row> first;
    for (const PlacedFinding& placed : check ? std::span(check->findings) : std::span<const PlacedFinding>()) {
        if (placed.submission.number != submission.submission.number || !placed.packet || placed.packet->index != index)
            continue;
        first.push_back(findingRow(placed, {}));
        row.cells[0].tone = Tone::Bad;
        row.cells[1] = {toQt(problemOf(placed.finding)), Tone::Bad};
    }
    if (const std::optional<Link> buffer = linkToByte(*report, packet.buffer))
        first.push_back({{{formatted("at {:#x}", uint64_t(packet.buffer + packet.offset)), Tone::Text,
                           advanced(*buffer, packet.offset)}}});
    row.children = {first.size() + words->size(), [report, &packet, words, first](size_t place) {
                        if (place < first.size()) return first[place];
                        return rowOfWord(*report, packet, (*words)[place - first.size()], place - first.size());
                    }};
    return row;
}

}  // namespace

Row findingRow(const PlacedFinding& placed, std::optional<Link> link) {
    const decode::Finding& finding = placed.finding;
    std::vector<Row> rows{{{{toQt(finding.fix), Tone::Good}}}};
    for (const std::string& line : placed.inFlight) rows.push_back({{{"in flight: " + toQt(line), Tone::Faint}}});
    QString place = link && placed.submission.event ? formatted("event {}", uint64_t(*placed.submission.event)) : "";
    if (placed.repeats) place += " and " + counted(placed.repeats, "more time");
    return {
        {{formatted("{}: {}", nameOf(finding.rule), problemOf(finding)), Tone::Bad, std::move(link), place.trimmed()}},
        Rows::of(std::move(rows)),
        true};
}

Rows packetRows(const Report& report, const Check& check) {
    std::vector<Row> rows;
    if (check && !check->findings.empty()) {
        const auto rowAt = [check](size_t index) {
            const PlacedFinding& placed = check->findings[index];
            return findingRow(
                placed, Link{Link::To::Packet, placed.submission.number, placed.packet ? placed.packet->index : 0});
        };
        rows.push_back({{{counted(check->findings.size() + check->findingsLeftOut, "finding") +
                              (report->event ? " in this run" : ""),
                          Tone::Bad}},
                        {check->findings.size(), rowAt},
                        true});
    }
    for (const EventSubmission& submission : report->hardware->submissions) {
        const Submission& about = submission.submission;
        constexpr const char* kStates[] = {"", ", refused by the kernel", ", never completed"};
        rows.push_back(
            {{{formatted("Submission {}, {} ring{}", about.number, nameOf(about.ring), kStates[size_t(about.state)]),
               about.state == SubmissionState::Accepted ? Tone::Keyword : Tone::Bad,
               {},
               counted(submission.packets.size(), "packet")}},
             {submission.packets.size(),
              [report, check, &submission](size_t index) { return packetRow(report, check, submission, index); }},
             true});
    }
    return Rows::of(std::move(rows));
}

}  // namespace gpuscope::viewers
