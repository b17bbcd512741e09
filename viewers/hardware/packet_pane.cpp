// An event's command packets with their words and fields, and what the checker found in them.
#include "inspect/check/check_report.h"
#include "inspect/explore/event_report.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

Row findingRow(const PlacedFinding& placed, std::optional<Link> link) {
    const decode::Finding& finding = placed.finding;
    return {{{formatted("{}: {}", nameOf(finding.rule), finding.problem), Tone::Bad, std::move(link)}},
            Rows::of({{{{toQt(finding.fix), Tone::Good}}}}),
            true};
}

class PacketPane : public Pane {
public:
    explicit PacketPane(Context& context) : Pane(context, "Packets") { setContent(tree_); }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Packet || !refresh() || !report_->hardware) return false;
        revealed_ = link;
        const std::vector<EventSubmission>& submissions = report_->hardware->submissions;
        for (size_t i = 0; i < submissions.size(); ++i)
            if (submissions[i].submission.number == link.index) tree_->reveal({i + hasFindings(), link.part});
        return true;
    }

private:
    bool hasFindings() const { return check_ && !check_->findings.empty(); }

    void present() override {
        if (checkedRun_ != report_->selection.run) check_.reset();
        revealed_.reset();
        if (report_->draw) {
            const decode::PacketId draw = report_->hardware->draws[*report_->draw].packet;
            revealed_ = Link{Link::To::Packet, draw.submission, draw.packet};
        }
        fill();
        if (report_->hardware && checkedRun_ != report_->selection.run) check();
    }

    void fill() {
        tree_->setRows({});
        if (!report_->hardware) return explainNoHardware(report_->whyNoHardware);
        const QString verdict = !check_         ? "checking…"
                                : hasFindings() ? counted(check_->findings.size(), "finding")
                                                : "no findings";
        origin()->show({{"read", Tone::Good, true},
                        {"from the command buffers · " + toQt(report_->driver)},
                        {verdict,
                         !check_         ? Tone::Faint
                         : hasFindings() ? Tone::Bad
                                         : Tone::Good,
                         true}});
        std::vector<Row> rows;
        if (hasFindings()) rows.push_back(findingsRow());
        for (const EventSubmission& submission : report_->hardware->submissions)
            rows.push_back(submissionRow(submission));
        if (rows.empty()) return explain("This event gave the GPU no work.");
        tree_->setRows(Rows::of(std::move(rows)));
        showContent();
        if (revealed_ && !hasFindings()) reveal(Link(*revealed_));
    }

    void check() {
        checkedRun_ = report_->selection.run;
        auto work = [this, report = report_, path = context_.path]() -> Background::Delivery {
            const auto checkCapture = [&] {
                const Session session(path);
                return checkRun(RunData(session.file(), session.radeonRun(report->selection.run).id));
            };
            const auto found =
                std::make_shared<CheckReport>(report->event ? checkCapture() : checkDump(*report->hardware));
            return [this, found] {
                check_ = found;
                fill();
            };
        };
        context_.tools.request(
            this, work, [this](const std::string& reason) { setOrigin("not checked", toQt(reason), Tone::Bad); });
    }

    Row findingsRow() const {
        std::vector<Row> rows;
        for (const PlacedFinding& placed : check_->findings) {
            const std::optional<EventId> event = placed.submission.event;
            std::optional<Link> link;
            if (event && event != report_->selection.event)
                link = Link{Link::To::Event, uint64_t(*event)};
            else if (placed.packet)
                link = Link{Link::To::Packet, placed.submission.number, placed.packet->index};
            rows.push_back(findingRow(placed, link));
        }
        return {{{counted(rows.size(), "finding") + (report_->event ? " in this run" : ""), Tone::Bad}},
                Rows::of(rows),
                true};
    }

    Row submissionRow(const EventSubmission& submission) const {
        const Submission& about = submission.submission;
        constexpr const char* kStates[] = {"", ", refused by the kernel", ", never completed"};
        return {{{formatted("Submission {}, {} ring{}", about.number, nameOf(about.ring), kStates[size_t(about.state)]),
                  about.state == SubmissionState::Accepted ? Tone::Keyword : Tone::Bad,
                  {},
                  counted(submission.packets.size(), "packet")}},
                {submission.packets.size(), [this, &submission](size_t index) { return packetRow(submission, index); }},
                true};
    }

    Row packetRow(const EventSubmission& submission, size_t index) const {
        const EventPacket& entry = submission.packets[index];
        const auto words = std::make_shared<std::vector<decode::DecodedWord>>(decodeWords(entry.packet));
        Row row{{{formatted("{:3} {}", index, entry.packet.name()), entry.skipped ? Tone::Faint : Tone::Text},
                 {{}, Tone::Faint}}};
        row.tip = formatted("{} words at {:#x} + {:#x}{}", words->size(), uint64_t(entry.packet.buffer),
                            entry.packet.offset, entry.skipped ? ", in a preamble that was not run" : "");
        for (const decode::DecodedWord& word : std::span(*words)
                                                   .first(std::min<size_t>(words->size(), 10))
                                                   .subspan(entry.packet.type != decode::PacketType::Dma))
            if (word.registerOffset || !decode::registerRun(entry.packet).offset)
                row.cells[1].text +=
                    (word.registerOffset ? formatted("{}={:x}", word.name, word.value) : toQt(word.summary())) + ' ';
        if (entry.draw) {
            const EventDraw& draw = report_->hardware->draws[*entry.draw];
            row.cells[0].tone = Tone::Good;
            row.cells[1] = {toQt(draw.hardware.summary()), Tone::Text, Link{Link::To::Draw, *entry.draw},
                            draw.byApplication || !report_->event ? "" : "(the driver's own)"};
        }
        std::vector<Row> findings;
        for (const PlacedFinding& placed : check_ ? std::span(check_->findings) : std::span<const PlacedFinding>()) {
            if (placed.submission.number != submission.submission.number || !placed.packet ||
                placed.packet->index != index)
                continue;
            findings.push_back(findingRow(placed, {}));
            row.cells[0].tone = Tone::Bad;
            row.cells[1] = {toQt(placed.finding.problem), Tone::Bad};
        }
        row.children = {findings.size() + words->size(), [words, findings](size_t place) {
                            if (place < findings.size()) return findings[place];
                            const decode::DecodedWord& word = (*words)[place - findings.size()];
                            Row child = wordRow(word);
                            if (word.name.empty())
                                child.cells[0] = {formatted("word {}", place - findings.size()), Tone::Faint};
                            if (word.registerOffset)
                                child.cells[0].link = Link{Link::To::Register, *word.registerOffset};
                            return child;
                        }};
        return row;
    }

    RowTree* tree_ = new RowTree("Packet tree", {{"Packet", 240}, {"Says"}, {"Bits 31 to 0", 72}}, context_.follow);
    std::optional<std::string> checkedRun_;
    std::shared_ptr<const CheckReport> check_;
    std::optional<Link> revealed_;
};

}  // namespace

Pane* makePacketPane(Context& context) { return new PacketPane(context); }

}  // namespace gpuscope::viewers
