// An event's command packets with their words and fields, and what the checker found in them.
#include <QLineEdit>
#include <QSpinBox>

#include "inspect/cancellation.h"
#include "inspect/explore/explorer.h"
#include "inspect/resources/radeon_run.h"
#include "viewers/hardware/packet_rows.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

bool mentions(const decode::Packet& packet, const QString& text) {
    if (toQt(packet.name()).contains(text, Qt::CaseInsensitive)) return true;
    return std::ranges::any_of(decodeWords(packet), [&](const decode::DecodedWord& word) {
        return formatted("{} {:08x} {}", word.name, word.value, word.summary()).contains(text, Qt::CaseInsensitive);
    });
}

// The first after `from`, going round at the end.
std::optional<Link> findPacket(const HardwareEvent& hardware, const Link& from, const QString& text) {
    std::optional<Link> first;
    for (const EventSubmission& submission : hardware.submissions) {
        for (size_t index = 0; index < submission.packets.size(); ++index) {
            throwIfCancelled(index, submission.packets.size());
            const Link link{Link::To::Packet, submission.submission.number, index};
            const bool isAfter = std::pair(link.index, link.part) > std::pair(from.index, from.part);
            if ((first && !isAfter) || !mentions(submission.packets[index].packet, text)) continue;
            if (isAfter) return link;
            first = link;
        }
    }
    return first;
}

class PacketPane : public Pane {
public:
    explicit PacketPane(Context& context) : Pane(context, "Packets") {
        submission_->setObjectName("Submission");
        submission_->setToolTip("Go to any submission of the run");
        submission_->setPrefix("Submission ");
        submission_->setKeyboardTracking(false);
        connect(submission_, &QSpinBox::valueChanged,
                [this](int number) { context_.follow({Link::To::Packet, uint64_t(number)}); });
        focusOnFind(find_);
        slot_->setObjectName("Packet slot");
        setContent(makeStack({makeBar({find_, submission_}), slot_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Packet || !refresh() || !report_->hardware) return false;
        revealed_ = link;
        wasAskedFor_ = true;
        select();
        return true;
    }

    void runsChanged() override {
        checks_.startAfresh();
        checkedRun_.reset();
    }

private:
    bool hasFindings() const { return check_ && !check_->findings.empty(); }
    bool isDump() const { return !report_->event && !report_->selection.submission; }

    void present() override {
        context_.tools.drop(find_);
        const bool isChecked = !isDump() && checkedRun_ == report_->selection.run;
        if (!isChecked) check_.reset();
        revealed_.reset();
        wasAskedFor_ = false;
        if (report_->draw) {
            const decode::PacketId draw = report_->hardware->draws[*report_->draw].packet;
            revealed_ = Link{Link::To::Packet, draw.submission, draw.packet};
        }
        fill();
        if (report_->hardware && !isChecked) check();
    }

    void fill() {
        tree_->setRows({});
        if (!report_->hardware) return explainNoHardware(report_->whyNoHardware);
        const Tone tone = !check_ ? Tone::Faint : hasFindings() ? Tone::Bad : Tone::Good;
        origin()->show({{"read", Tone::Good, true},
                        {!check_         ? "checking…"
                         : hasFindings() ? counted(check_->findings.size(), "finding")
                                         : "no findings",
                         tone, true},
                        {"from the command buffers · " + toQt(report_->driver)}});
        const std::vector<EventSubmission>& submissions = report_->hardware->submissions;
        const QSignalBlocker quiet(submission_);
        submission_->setVisible(!isDump());
        submission_->setMaximum(check_ ? int(check_->submissions) - 1 : INT_MAX);
        submission_->setSuffix(check_ ? formatted(" (last: {})", submission_->maximum()) : "");
        if (!submissions.empty()) submission_->setValue(int(submissions[0].submission.number));
        const Rows rows = packetRows(report_, check_);
        tree_->setRows(rows);
        showContent();
        rows.count ? slot_->showContent() : slot_->explain("This event gave the GPU no work.");
        if (wasAskedFor_ || !hasFindings()) select();
    }

    void select() {
        const std::vector<EventSubmission>& submissions = report_->hardware->submissions;
        for (size_t i = 0; revealed_ && i < submissions.size(); ++i) {
            if (submissions[i].submission.number != revealed_->index) continue;
            tree_->reveal({i + hasFindings(), revealed_->part});
            const QSignalBlocker quiet(submission_);
            submission_->setValue(int(revealed_->index));
        }
    }

    void check() {
        checkedRun_ = report_->selection.run;
        const auto deliver = [this](CheckReport found) -> Delivery {
            return [this, shared = std::make_shared<const CheckReport>(std::move(found))] {
                check_ = shared;
                fill();
            };
        };
        const auto failed = [this](const std::string& reason) {
            checkedRun_.reset();
            setOrigin("not checked", toQt(reason) + "; F5 tries again", Tone::Bad);
        };
        if (isDump())
            return checks_.background().request(
                this, [=, report = report_] { return deliver(checkDump(*report->hardware)); }, failed);
        checks_.ask(
            this,
            [=, run = *checkedRun_](Explorer& explorer) { return deliver(checkRun(explorer.radeonRun(run)->data())); },
            failed);
    }

    void find() {
        auto work = [this, report = report_, from = revealed_.value_or(Link{}),
                     text = find_->text().trimmed()]() -> Delivery {
            return [this, text, found = findPacket(*report->hardware, from, text)] {
                found ? void(reveal(*found)) : setOrigin("no match", text, Tone::Bad);
            };
        };
        context_.tools.request(find_, work, [](const std::string&) {});
    }

    CaptureThread& checks_ = context_.addThread("Checking");
    QLineEdit* find_ = makeEntry("Find the next packet with a name, register, field or word", [this] { find(); });
    QSpinBox* submission_ = new QSpinBox;
    RowTree* tree_ = new RowTree("Packet tree", {{"Packet", 240}, {"Says"}, {"Bits 31 to 0", 72}}, context_.follow);
    Slot* slot_ = new Slot(tree_);
    std::optional<std::string> checkedRun_;
    std::shared_ptr<const CheckReport> check_;
    std::optional<Link> revealed_;
    bool wasAskedFor_ = false;  // Else findings come before it.
};

const Docked<PacketPane> kDocked{{FileKind::Capture, Quarter::Hardware, 2}, {FileKind::Packets, Quarter::Picture, 1}};

}  // namespace
}  // namespace gpuscope::viewers
