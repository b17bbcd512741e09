// Every call of the capture. Only those near the ones in sight are ever read.
#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QRegularExpression>
#include <QToolButton>

#include "inspect/explore/explorer.h"
#include "inspect/explore/outline.h"
#include "inspect/session/call_listing.h"
#include "inspect/session/summary.h"
#include "viewers/hardware/address_links.h"
#include "viewers/panes.h"
#include "viewers/parts/listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;
using Lines = std::vector<ListedLine>;

constexpr uint64_t kWindow = 512, kMostMatches = 50'000;

Lines readCalls(Explorer& explorer, const CallFilter& filter, const Outline& outline) {
    Lines lines;
    forEachCall(explorer.calls(), filter, [&](const replay::RecordedCall& call, std::string_view text) {
        ListedLine& line = lines.emplace_back(ListedLine{QString::number(call.number), toQt(text)});
        const auto event = std::ranges::lower_bound(outline.events, call.number, {}, &Outline::Entry::call);
        if (event != outline.events.end() && event->call == call.number) {
            line.link = Link{Link::To::Event, uint64_t(event - outline.events.begin())};
            line.remark = formatted("event {}", line.link->index);
            line.wash = Tone::Good;
        }
        if (!explorer.calls().noteOn(call.number).empty()) line.wash = Tone::Bad;
    });
    return lines;
}

class CallPane : public Pane {
public:
    explicit CallPane(Context& context) : Pane(context, "Calls") {
        listing_->onActivate = [this](size_t line) {
            if (const ListedLine listed = lineAt(line); listed.link || matches_)
                context_.follow(listed.link.value_or(Link{Link::To::Call, listed.number.toULongLong()}));
        };
        focusOnFind(search_);
        origin()->setObjectName("Calls origin");
        setContent(makeStack({makeBar({search_, onlyMatches_}), listing_}));
        count();
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Call) return false;
        refresh();
        wanted_ = link.index;
        onlyMatches_->setChecked(false);
        matches_ ? showAll() : listing_->setCurrent(wanted_);
        return true;
    }

    void showNothing(const QString&) override {}

private:
    void count() {
        auto work = [this](Explorer& explorer) -> Delivery {
            return [this, summary = summarise(explorer.session())] {
                count_ = summary.calls;
                about_ = counted(summary.calls, "call") + " of " + toQt(summary.command);
                showAll();
                summary.calls ? showContent() : explain("The program made no OpenGL or OpenCL call.");
            };
        };
        context_.listings.ask(this, work, offerRetry([this] { count(); }));
    }

    void showAll() {
        matches_.reset();
        listing_->setContents({.count = count_,
                               .at = [this](size_t call) { return lineAt(call); },
                               .syntax = Syntax::Calls,
                               .copy = [this](size_t first, size_t copied) { copy(first, copied); }});
        listing_->setCurrent(wanted_);
        setOrigin("recorded", about_);
    }

    void present() override {
        if (report_->event) wanted_ = uint64_t(report_->event->call);
        if (!matches_) listing_->setCurrent(wanted_);
    }

    Background::Failure failure() {
        return [this](const std::string& reason) {
            asked_.reset();
            setOrigin("stopped", toQt(reason), Tone::Bad);
        };
    }

    // Objects that the selected event uses are links.
    ListedLine withLinks(ListedLine line) const {
        static const QRegularExpression kObject(R"(\b(texture|buffer|renderbuffer)=(\d+)\b)");
        if (!report_) return line;
        for (const QRegularExpressionMatch& match : kObject.globalMatch(line.text.left(1000)))
            if (const auto link = linkToResource(*report_, (match.captured(1) + ':' + match.captured(2)).toStdString()))
                line.links.push_back({int(match.capturedStart()), int(match.capturedLength()), *link});
        return line;
    }

    ListedLine lineAt(uint64_t call) {
        if (matches_) return withLinks((*matches_)[call]);
        if (call - first_ < lines_.size()) return withLinks(lines_[call - first_]);
        if (context_.outline && (!asked_ || call - *asked_ >= kWindow)) {
            asked_ = call - std::min(call, kWindow / 3);
            auto work = [this, first = *asked_, outline = context_.outline](Explorer& explorer) -> Delivery {
                return [this, first, lines = readCalls(explorer, {first, kWindow}, *outline)] {
                    first_ = first;
                    lines_ = lines;
                    listing_->viewport()->update();
                };
            };
            context_.listings.ask(listing_, work,
                                  [this](const std::string& reason) { setOrigin("error", toQt(reason), Tone::Bad); });
        }
        return {QString::number(call), "…"};
    }

    void copy(size_t first, size_t copied) {
        auto work = [first, copied](Explorer& explorer) -> Delivery {
            QString text;
            forEachCall(explorer.calls(), {first, copied},
                        [&](const auto&, std::string_view line) { text += toQt(line) + '\n'; });
            return [text] { QGuiApplication::clipboard()->setText(text); };
        };
        searches_.ask(listing_, work, failure());
    }

    void search() {
        searches_.background().drop(search_);
        if (matches_ && (!onlyMatches_->isChecked() || search_->text().isEmpty())) return showAll();
        if (search_->text().isEmpty() || !context_.outline) return;
        auto work = [this, from = listing_->current() ? *listing_->current() + 1 : 0,
                     listsAll = onlyMatches_->isChecked(), pattern = search_->text().toStdString(),
                     outline = context_.outline](Explorer& explorer) -> Delivery {
            const auto found = std::make_shared<Lines>(
                readCalls(explorer, {listsAll ? 0 : from, listsAll ? kMostMatches : 1, pattern}, *outline));
            if (found->empty() && !listsAll) *found = readCalls(explorer, {0, 1, pattern}, *outline);
            return [this, found, listsAll] {
                if (listsAll) showMatches(found);
                if (found->empty()) return setOrigin("no match", search_->text(), Tone::Bad);
                if (listsAll) return;
                setOrigin("recorded", about_);
                listing_->setCurrent(wanted_ = found->front().number.toULongLong());
            };
        };
        searches_.ask(search_, work, failure());
    }

    void showMatches(std::shared_ptr<const Lines> matches) {
        matches_ = std::move(matches);
        listing_->setContents({matches_->size(), [this](size_t line) { return lineAt(line); }, Syntax::Calls,
                               int(QString::number(count_).size())});
        setOrigin(
            "recorded",
            formatted("{}{} of ", matches_->size() == kMostMatches ? "the first " : "", matches_->size()) + about_);
    }

    CaptureThread& searches_ = context_.addThread("Searching");
    QLineEdit* search_ = makeEntry("Find the next call that matches a regular expression", [this] { search(); });
    QToolButton* onlyMatches_ =
        makeToggle("Only matches", "List only the calls that match", false, [this] { search(); });
    Listing* listing_ = new Listing("Call list", context_.follow);
    uint64_t count_ = 0;
    QString about_;
    std::optional<size_t> wanted_;
    uint64_t first_ = 0;
    Lines lines_;
    std::optional<uint64_t> asked_;
    std::shared_ptr<const Lines> matches_;  // In place of all calls.
};

const Docked<CallPane> kDocked{{FileKind::Capture, Quarter::Code, 3}};

}  // namespace
}  // namespace gpuscope::viewers
