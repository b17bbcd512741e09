// The time that each event takes on this machine's device, with the export for Perfetto.
#include <QHeaderView>
#include <QToolButton>
#include <numeric>

#include "inspect/draws/observations.h"
#include "inspect/explore/explorer.h"
#include "viewers/panes.h"
#include "viewers/parts/dialogs.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

constexpr uint32_t kRepeats = 3;

enum Column { kEvent, kTime, kShare, kFunction };

// Making one takes time, and belongs on a background thread.
struct Timings {
    explicit Timings(std::vector<EventTime> measured) : times(std::move(measured)) {
        for (const auto& [event, nanoseconds] : times) {
            total += nanoseconds;
            byEvent.emplace_back(uint64_t(event.id), nanoseconds);
        }
        orders[kEvent].resize(times.size());
        std::iota(orders[kEvent].begin(), orders[kEvent].end(), 0);
        orders[kTime] = orders[kEvent];
        std::ranges::stable_sort(orders[kTime], std::greater(), [&](uint32_t i) { return times[i].nanoseconds; });
        orders[kFunction] = orders[kShare] = orders[kTime];
        std::ranges::stable_sort(orders[kFunction], {},
                                 [&](uint32_t i) -> const std::string& { return times[i].event.function; });
    }

    Row row(uint32_t index) const {
        const auto& [event, nanoseconds] = times[index];
        return {{{QString::number(uint64_t(event.id)), Tone::Text, Link{Link::To::Event, uint64_t(event.id)}},
                 {durationText(nanoseconds).rightJustified(9), Tone::Number},
                 {formatted("{:5.1f}%", 100 * double(nanoseconds) / double(std::max<uint64_t>(total, 1))), Tone::Faint},
                 {toQt(event.function), Tone::Text, {}, formatted("frame {}", event.frame)}}};
    }

    std::vector<EventTime> times;
    EventTimes byEvent;
    uint64_t total = 0;
    std::array<std::vector<uint32_t>, 4> orders;  // By Column. The slowest come first.
};

class TimingPane : public Pane {
public:
    explicit TimingPane(Context& context) : Pane(context, "Timings") {
        context.measureTimings = [this] { measure(); };
        rows_->onHeaderClick = [this](int column) { sort(column, column == column_ && !isReversed_); };
        rows_->header()->setSortIndicatorShown(true);
        status_->setObjectName("Timing status");
        setContent(
            makeStack({makeBar({makeButton("Measure again", "Replay and measure again", [this] { measure(); }),
                                makeButton("Export…", "Export a trace for Perfetto", [this] { save(); }), status_}),
                       rows_}));
        explain("Each event's time on this machine's device is the shortest of three replays of the capture.",
                "Measure", [this] { measure(); });
    }

    void showNothing(const QString&) override {}

private:
    void measure() {
        if (!timings_) explain("Measuring…");
        status_->show({{"Measuring…"}});
        auto work = [this](Explorer& explorer) -> Background::Delivery {
            return [this, timings = std::make_shared<const Timings>(timeEvents(explorer.session(), kRepeats))] {
                if (timings->times.empty()) return explain("This machine's device could time none of the events.");
                timings_ = timings;
                context_.showTimings({timings, &timings->byEvent});
                setOrigin("replayed", counted(timings->times.size(), "event") + " took " +
                                          durationText(timings->total) + ", each run alone");
                status_->show({});
                sort(column_, isReversed_);
                showContent();
            };
        };
        thread_.ask(this, work, [this](const std::string& reason) {
            offerRetry([this] { measure(); })(reason);
            if (!isSeen()) showError(this, reason);
        });
    }

    void sort(int column, bool isReversed) {
        column_ = column;
        isReversed_ = isReversed;
        const bool falls = (column == kTime || column == kShare) != isReversed;
        rows_->header()->setSortIndicator(column, falls ? Qt::DescendingOrder : Qt::AscendingOrder);
        rows_->setRows({timings_->times.size(), [timings = timings_, column, isReversed](size_t place) {
                            const std::vector<uint32_t>& order = timings->orders[size_t(column)];
                            return timings->row(order[isReversed ? order.size() - 1 - place : place]);
                        }});
    }

    void save() {
        const QString path =
            askForNewFile(this, "Export a trace for Perfetto", "trace.json", "Trace Event Format (*.json)");
        if (path.isEmpty()) return;
        auto work = [this, path, timings = timings_](Explorer& explorer) -> Background::Delivery {
            NewFile file(path.toStdString());
            writeTrace(explorer.session(), timings->times, file);
            return [this, path] { status_->show({{"Wrote " + path}}); };
        };
        thread_.ask(status_, work, [this](const std::string& reason) { showError(this, reason); });
    }

    CaptureThread& thread_ = context_.addThread("Measuring");
    RowTree* rows_ =
        new RowTree("Event times", {{"Event", 84}, {"Time", 80}, {"Share", 64}, {"Function"}}, context_.follow);
    Caption* status_ = new Caption;
    std::shared_ptr<const Timings> timings_;
    int column_ = kTime;
    bool isReversed_ = false;
};

const Docked<TimingPane> kDocked{{FileKind::Capture, Quarter::Usage, 2}};

}  // namespace
}  // namespace gpuscope::viewers
