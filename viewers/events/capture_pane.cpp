// The capture as a whole: what it holds, whether it replays to the same results, and what the checker finds in its
// runs.
#include <QInputDialog>
#include <QToolButton>

#include "inspect/capturing/cut_frames.h"
#include "inspect/capturing/cut_launch.h"
#include "inspect/capturing/replay_capture.h"
#include "inspect/explore/explorer.h"
#include "inspect/explore/outline.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/session/summary.h"
#include "viewers/hardware/packet_rows.h"
#include "viewers/panes.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

Row fact(const QString& name, const QString& value, Tone tone = Tone::Text, const QString& aside = {}) {
    return {{{name, Tone::Faint}, {value, tone, {}, aside}}};
}

Row callRow(uint64_t call, const std::string& text) {
    return {{{formatted("call {}", call), Tone::Text, Link{Link::To::Call, call}}, {toQt(text)}}};
}

Row group(const QString& title, std::vector<Row> rows, const QString& verdict = {}, Tone tone = Tone::Text) {
    return {{{title, Tone::Keyword}, {verdict, tone}}, Rows::of(std::move(rows)), true};
}

std::vector<Row> rowsOf(const Summary& summary, const Outline* outline) {
    std::vector<Row> runs, processes, settings, flagged, frames;
    for (const storage::Run& run : summary.runs)
        runs.push_back(fact(toQt(run.name), toQt(run.device), run.complete ? Tone::Text : Tone::Bad,
                            toQt(run.driver + (run.complete ? "" : "; incomplete"))));
    for (const ProcessSummary& process : summary.processes)
        processes.push_back(fact(formatted("process {}", process.id), toQt(process.command), Tone::Text,
                                 formatted("pid {}, ", process.pid) + counted(process.threads, "thread")));
    for (const QString& line : toQt(summary.environment).split('\n', Qt::SkipEmptyParts))
        settings.push_back(fact(line.section('=', 0, 0), line.section('=', 1)));
    for (const CallNote& note : summary.notes)
        flagged.push_back(callRow(uint64_t(note.call), note.kind + ": " + note.text));
    for (uint64_t frame : outline ? summary.bookmarks : std::vector<uint64_t>{}) {
        const auto first = std::ranges::lower_bound(outline->events, frame, {}, &Outline::Entry::frame);
        frames.push_back({{{formatted("frame {}", frame), Tone::Text,
                            Link{Link::To::Event, uint64_t(first - outline->events.begin())}}}});
    }
    std::vector<Row> rows{
        fact("Program", toQt(summary.command)),
        summary.complete ? fact("Ending", toQt(summary.ending))
                         : fact("Ending", "recording stopped before the program did", Tone::Bad),
        fact("Contents", counted(summary.calls, "call") + ", " + counted(summary.events, "event") + ", " +
                             counted(summary.frames, "frame")),
        fact("File", sizeText(summary.fileBytes), Tone::Text, formatted("format {}", summary.formatVersion))};
    for (const Row& row :
         {group("Flagged calls", flagged, counted(summary.noteCount, "call"), Tone::Bad), group("Runs", runs),
          group("Bookmarked frames", frames), group("Processes", processes), group("Driver settings", settings)})
        if (row.children.count) rows.push_back(row);
    return rows;
}

Row verdictOf(const ReplayResult& result) {
    const replay::Report& report = result.report;
    std::vector<Row> rows{fact("On", toQt(report.device), Tone::Text, toQt(report.driver))};
    for (const auto* findings : {&report.mismatches, &report.problems})
        for (const replay::Finding& finding : *findings) rows.push_back(callRow(finding.call, finding.text));
    const QString verdict = !result.failure.empty() ? toQt(result.failure)
                            : report.compared == 0
                                ? "the program read nothing back, so there was nothing to compare"
                                : formatted("{} compared {}, {} differ, {} not replayed as recorded", report.compared,
                                            report.sameDriver ? "exactly" : "with the tolerance for another driver",
                                            report.mismatchCount, report.problemCount);
    return group(result.isVerified() ? "Verified" : "Not verified", rows, verdict,
                 result.isVerified() ? Tone::Good : Tone::Bad);
}

Row checkOfRuns(Explorer& explorer) {
    std::vector<Row> runs;
    for (const ListedRun& run : listRuns(explorer.session())) {
        const CheckReport check = checkRun(explorer.radeonRun(run.name)->data());
        std::vector<Row> rows;
        for (const PlacedFinding& placed : check.findings) {
            const std::optional<EventId> event = placed.submission.event;
            rows.push_back(
                findingRow(placed, event ? std::optional(Link{Link::To::Event, uint64_t(*event)}) : std::nullopt));
        }
        runs.push_back(
            group(toQt(run.name), rows,
                  counted(rows.size() + check.findingsLeftOut, "finding") + " in " + counted(check.packets, "packet"),
                  rows.empty() ? Tone::Good : Tone::Bad));
    }
    return group("Checked", runs, runs.empty() ? "there is no run on a Radeon" : "");
}

class CapturePane : public Pane {
public:
    explicit CapturePane(Context& context) : Pane(context, "Capture") {
        setContent(makeStack(
            {makeBar(
                 {makeButton("Verify", "Replay it, and compare all that the program read back", [this] { verify(); }),
                  makeButton("Check every run", "Look for what would stall or fault the GPU",
                             [this] { run("Not checked", checkOfRuns); }),
                  makeButton("Add a run…", "Replay on another chip, or with another Mesa",
                             [this] { context_.addRun({}); }),
                  makeButton("Save frames…", "Make a small capture of some frames", [this] { saveFrames(); }), launch_,
                  nullptr}),
             tree_}));
        launch_->setEnabled(false);
        setOrigin("recorded", toQt(context.path));
        summarise();
    }

    void runsChanged() override {
        jobs_.startAfresh();
        summarise();
    }

    void showNothing(const QString&) override {}

private:
    void present() override { launch_->setEnabled(report_->state && !report_->state->launch.kernel.empty()); }

    void summarise() {
        auto work = [this](Explorer& explorer) -> Delivery {
            return [this, summary = inspect::summarise(explorer.session())] {
                facts_ = rowsOf(summary, context_.outline.get());
                fill();
            };
        };
        context_.listings.ask(this, work, offerRetry([this] { summarise(); }));
    }

    void fill() {
        std::vector<Row> rows;
        for (const auto& result : results_) rows.push_back(result.second);
        rows.insert(rows.end(), facts_.begin(), facts_.end());
        tree_->setRows(Rows::of(std::move(rows)));
        showContent();
    }

    // Its row goes above the facts, in place of the last of that job. `failure` names the job too.
    void run(const QString& failure, const std::function<Row(Explorer&)>& job) {
        Row* row = &(results_[failure] = fact("Working…", {}));
        const auto show = [this, row](const Row& result) {
            *row = result;
            fill();
        };
        fill();
        jobs_.ask(
            row, [=](Explorer& explorer) -> Delivery { return [show, result = job(explorer)] { show(result); }; },
            [=](const std::string& reason) { show(group(failure, {}, toQt(reason), Tone::Bad)); });
    }

    void verify() {
        run("Not verified",
            [path = context_.path](Explorer&) { return verdictOf(replayCapture(path, {.verify = true})); });
    }

    void saveFrames() {
        const QString frames =
            QInputDialog::getText(this, "Save frames", "A frame, or a range such as 3-5", QLineEdit::Normal,
                                  QString::number(report_ && report_->event ? report_->event->frame : 0));
        if (frames.isEmpty()) return;
        FrameRange range;
        try {
            range = FrameRange::parse(frames.trimmed().toStdString());
        } catch (const std::runtime_error& error) {
            return showError(this, error.what());
        }
        const QString path = askForNewFile(this, "Save frames", "frames.gscope", "Captures (*.gscope)");
        if (path.isEmpty()) return;
        run("Frames not saved", [=](Explorer& explorer) {
            cutFrames(explorer.session().file(), path.toStdString(), range);
            return group("Frames saved", {}, path, Tone::Good);
        });
    }

    void saveLaunch() {
        const QString path =
            askForNewFile(this, "Save the launch", "launch.c", "A C program (*.c);;A capture (*.gscope)");
        if (path.isEmpty()) return;
        run("Launch not saved", [path, event = report_->selection.event](Explorer& explorer) {
            (path.endsWith(".c") ? cutLaunchToProgram : cutLaunchToCapture)(explorer.session(), event,
                                                                            path.toStdString());
            return group("Launch saved", {}, path, Tone::Good);
        });
    }

    CaptureThread& jobs_ = context_.addThread("Replaying");
    QToolButton* launch_ =
        makeButton("Save this launch…", "Make a reproducer of the selected kernel launch", [this] { saveLaunch(); });
    RowTree* tree_ = new RowTree("Summary", {{{}, 190}, {}}, context_.follow);
    std::vector<Row> facts_;
    std::map<QString, Row> results_;
};

const Docked<CapturePane> kDocked{{FileKind::Capture, Quarter::Code, 5}};

}  // namespace
}  // namespace gpuscope::viewers
