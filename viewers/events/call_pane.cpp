// Every call of the capture. Only those near the ones in sight are ever read.
#include <QLineEdit>

#include "inspect/explore/explorer.h"
#include "inspect/session/call_listing.h"
#include "inspect/session/summary.h"
#include "viewers/panes.h"
#include "viewers/parts/listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

constexpr uint64_t kWindow = 512;

std::vector<ListedLine> readCalls(Explorer& explorer, uint64_t first) {
    const std::optional<EventId> before = explorer.session().eventAtOrBefore(CallId{first});
    const std::vector<Event> events = explorer.session().events(before.value_or(EventId{0}), kWindow + 1);
    std::vector<ListedLine> lines;
    forEachCall(explorer.calls(), {first, kWindow}, [&](const replay::RecordedCall& call, std::string_view text) {
        ListedLine& line = lines.emplace_back(ListedLine{QString::number(call.number), toQt(text)});
        const auto event = std::ranges::lower_bound(events, CallId{call.number}, {}, &Event::call);
        if (event != events.end() && event->call == CallId{call.number}) {
            line.remark = formatted("event {}", uint64_t(event->id));
            line.link = Link{Link::To::Event, uint64_t(event->id)};
            line.wash = Tone::Good;
        }
        if (const std::string_view note = explorer.calls().noteOn(call.number); !note.empty()) {
            line.remark = (line.remark + ' ' + toQt(note)).trimmed();
            line.wash = Tone::Bad;
        }
    });
    return lines;
}

class CallPane : public Pane {
public:
    explicit CallPane(Context& context) : Pane(context, "Calls") {
        listing_->onActivate = [this](size_t call) {
            if (const std::optional<Link> link = lineAt(call).link) context_.follow(*link);
        };
        focusOnFind(search_);
        setContent(makeStack({makeBar({search_}), listing_}));
        auto work = [this](Explorer& explorer) -> Delivery {
            return [this, summary = summarise(explorer.session())] {
                listing_->setContents({summary.calls, [this](size_t call) { return lineAt(call); }, Syntax::Calls});
                listing_->setCurrent(wanted_);
                about_ = counted(summary.calls, "call") + " of " + toQt(summary.command);
                setOrigin("recorded", about_);
                summary.calls ? showContent() : explain("The program made no OpenGL or OpenCL call.");
            };
        };
        context_.listings.ask(this, work, failure());
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Call) return false;
        refresh();
        listing_->setCurrent(wanted_ = link.index);
        return true;
    }

    void showNothing(const QString&) override {}

private:
    void present() override { listing_->setCurrent(wanted_ = uint64_t(report_->event->call)); }

    Background::Failure failure() {
        return [this](const std::string& reason) { setOrigin("error", toQt(reason), Tone::Bad); };
    }

    ListedLine lineAt(uint64_t call) {
        if (call - first_ < lines_.size()) return lines_[call - first_];
        if (!asked_ || call - *asked_ >= kWindow) {
            asked_ = call - std::min(call, kWindow / 3);
            auto work = [this, first = *asked_](Explorer& explorer) -> Delivery {
                return [this, first, lines = readCalls(explorer, first)] {
                    first_ = first;
                    lines_ = lines;
                    listing_->viewport()->update();
                };
            };
            context_.listings.ask(listing_, work, failure());
        }
        return {QString::number(call), "…"};
    }

    void search() {
        auto work = [this, from = listing_->current() ? *listing_->current() + 1 : 0,
                     pattern = search_->text().toStdString()](Explorer& explorer) -> Delivery {
            std::optional<uint64_t> found;
            for (uint64_t start : {uint64_t{from}, uint64_t{0}})
                if (!found)
                    forEachCall(explorer.calls(), {start, 1, pattern},
                                [&](const auto& call, auto) { found = call.number; });
            return [this, found] {
                found ? setOrigin("recorded", about_) : setOrigin("no match", search_->text(), Tone::Bad);
                if (found) listing_->setCurrent(found);
            };
        };
        context_.listings.ask(search_, work, failure());
    }

    QLineEdit* search_ = makeEntry("Find the next call that matches a regular expression", [this] { search(); });
    Listing* listing_ = new Listing("Call list", context_.follow);
    QString about_;
    std::optional<size_t> wanted_;
    uint64_t first_ = 0;
    std::vector<ListedLine> lines_;
    std::optional<uint64_t> asked_;
};

}  // namespace

Pane* makeCallPane(Context& context) { return new CallPane(context); }

}  // namespace gpuscope::viewers
