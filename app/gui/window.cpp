#include "app/gui/window.h"

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QFileInfo>
#include <QMouseEvent>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>
#include <QTimer>

#include "app/gui/file_options.h"
#include "app/gui/progress_strip.h"
#include "app/gui/small_dialogs.h"
#include "inspect/explore/event_briefs.h"
#include "inspect/explore/explorer.h"
#include "viewers/events/event_pane.h"
#include "viewers/events/timeline.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::app {

using namespace viewers;
using inspect::EventId;
using inspect::Explorer;
using Delivery = Background::Delivery;

Window::Window(Opening opening) : opening_(std::move(opening)), context_(opening_.path, *opening_.kind) {
    // First, so that the events are read while the widgets are made.
    if (opening_.kind == FileKind::Capture) openCapture();
    setWindowTitle(opening_.path.empty() ? "gpuscope" : QFileInfo(toQt(opening_.path)).fileName() + " — gpuscope");
    resize(kWindowSize);
    openDrops(this);
    context_.follow = [this](const Link& link) { follow(link); };
    context_.retry = [this] {
        forgetAnswers();
        history_.empty() ? openCapture() : load();
        catchUpWithFile();
    };
    context_.arrange = [this](std::string_view name) {
        for (const Preset& preset : kPresets)
            if (preset.name == name) docks_.arrange(preset);
    };
    context_.addRun = [this](const std::string& chip) {
        const auto options = chip.empty() ? askForRun(this, toQt(here().run), here().event)
                                          : inspect::ReplayOptions{&decode::virtualChipNamed(chip)};
        if (options) addRun(*options);
    };
    context_.selectResource = [this](const std::string& resource) {
        if (timeline_) timeline_->setResource(resource);
    };
    context_.selectCode = [this](size_t shader, std::optional<uint32_t> instruction) {
        for (Pane* pane : docks_.panes()) pane->markCode(shader, instruction);
    };
    context_.showTimings = [this](const std::shared_ptr<const EventTimes>& times) {
        events_->setTimes(times);
        timeline_->setTimes(times);
    };
    if (opening_.kind == FileKind::Capture) docks_.add(events_ = new EventPane(context_), Quarter::Events);
    for (const auto& [pane, quarter] : makePanes(context_)) docks_.add(pane, quarter);
    makeToolBar();
    makeStatusBar();
    docks_.arrange(kPresets[0]);
    if (opening_.kind != FileKind::Capture) {
        go({.run = opening_.gpu.value_or(""), .options = opening_.options});
        showRuns();
    }
}

// The panes point into the context, which would otherwise go before them.
Window::~Window() {
    // An entry reports its text as it loses the focus, which must not happen in the middle of the end.
    if (focusWidget()) focusWidget()->clearFocus();
    for (Background* thread : context_.threads()) thread->stop();
    for (Pane* pane : docks_.panes()) delete pane;
}

void Window::makeStatusBar() {
    statusBar()->setSizeGripEnabled(false);
    if (events_) {
        timeline_ = new Timeline(context_);
        statusBar()->addPermanentWidget(timeline_->legend());
        statusBar()->addPermanentWidget(timeline_, 1);
    }
    statusBar()->addPermanentWidget(progress_ = new ProgressStrip(context_));
    auto* ticks = new QTimer(this);
    connect(ticks, &QTimer::timeout, [this] { showProgress(); });
    ticks->start(150);
}

void Window::showProgress() {
    const int busyTicks = progress_->tick();
    // What the panes still show is another event's, and must not pass for this one's.
    for (Pane* pane : docks_.panes())
        if (pane != events_) pane->setEnabled(!isLoading_ || busyTicks <= 2 || pane->isAncestorOf(focusWidget()));
}

void Window::waitUntilDrawn() {
    // Drawing may itself ask for work, as the list of calls does.
    for (int calm = 0; calm < 2; calm = progress_->isIdle() ? calm + 1 : 0) {
        while (!progress_->isIdle()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        showProgress();
        QApplication::processEvents();
    }
}

void Window::rememberLayout() {
    remembersLayout_ = opening_.kind == FileKind::Capture;
    resize(size().boundedTo(screen()->availableSize()));
    docks_.arrange(kPresets[0]);
    if (!remembersLayout_) return;
    restoreGeometry(QSettings().value("geometry").toByteArray());
    restoreState(QSettings().value("layout").toByteArray());
}

void Window::changeEvent(QEvent* event) {
    QMainWindow::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow()) catchUpWithFile();
}

void Window::closeEvent(QCloseEvent* event) {
    if (!std::ranges::all_of(docks_.panes(), &Pane::mayClose)) return event->ignore();
    if (!remembersLayout_) return;
    docks_.enlarge(nullptr);
    QSettings().setValue("geometry", saveGeometry());
    QSettings().setValue("layout", saveState());
}

void Window::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) step(-1);
    if (event->button() == Qt::ForwardButton) step(1);
}

void Window::openCapture() {
    auto work = [this](Explorer& explorer) -> Delivery {
        const auto outline = std::make_shared<inspect::Outline>(loadOutline(explorer.session()));
        return [this, outline, notes = loadNotes(explorer.session()), runs = listRuns(explorer.session()),
                usual = usualRun(explorer.session())] {
            listedRuns_ = runs;
            context_.outline = outline;
            events_->setOutline(outline, notes);
            timeline_->setOutline(outline);
            const std::string run = opening_.gpu.value_or(usual);
            if (const auto event = opening_.event ? EventId{*opening_.event} : outline->usefulEvent())
                go({*event, run});
            else if (!run.empty())
                go({.run = run, .submission = 0, .link = Link{Link::To::Packet}});
            else
                for (Pane* pane : docks_.panes()) pane->showNothing("The capture has no events.");
            showRuns();
            addBriefs();
        };
    };
    context_.listings.ask(this, work, [this](const std::string& reason) {
        events_->explain(sentence(reason), "Try again", context_.retry);
        fail(reason);
    });
}

// After the events are on screen, as it reads the calls.
void Window::addBriefs() {
    auto work = [this, plain = context_.outline](Explorer& explorer) -> Delivery {
        const auto outline = std::make_shared<inspect::Outline>(*plain);
        inspect::addBriefs(*outline, explorer.session(), explorer.calls());
        return [this, outline] {
            context_.outline = outline;
            events_->setOutline(outline, events_->notes());
            timeline_->setOutline(outline);
        };
    };
    context_.addThread("Reading").ask(this, work, [](const std::string&) {});
}

// Another window or a command may have added runs or notes.
void Window::catchUpWithFile() {
    if (!context_.outline) return;
    auto work = [this](Explorer& explorer) -> Delivery {
        return [this, notes = loadNotes(explorer.session()), runs = listRuns(explorer.session())] {
            if (notes != events_->notes()) events_->setOutline(context_.outline, notes);
            if (runs == listedRuns_) return;
            const auto isKept = [&](const inspect::ListedRun& run) {
                return run.name != here().run || std::ranges::count(runs, run);
            };
            const bool isShownRunKept = std::ranges::all_of(std::exchange(listedRuns_, runs), isKept);
            showRuns();
            forgetAnswers();
            if (!isShownRunKept) load();
        };
    };
    context_.listings.ask(&listedRuns_, work, [](const std::string&) {});
}

void Window::forgetAnswers() {
    context_.replays.startAfresh();
    reports_.startAfresh();
    for (Pane* pane : docks_.panes()) pane->runsChanged();
}

void Window::addRun(const inspect::ReplayOptions& options) {
    heading_->show({{"Replaying on " + toQt(options.chip->name) + "…", Tone::Text}});
    auto work = [this, options](Explorer& explorer) -> Delivery {
        const inspect::ReplayResult result = inspect::replayCapture(opening_.path, options);
        std::string name;
        for (const storage::Run& run : explorer.session().file().runs())
            if (run.id == result.run && run.chip) name = run.name;
        return [=, this, runs = listRuns(explorer.session())] {
            listedRuns_ = runs;
            forgetAnswers();
            requested_.reset();
            if (!result.failure.empty())
                showError(this, fmt::format("the replay on {} ended early: {}", options.chip->name, result.failure));
            history_.empty() ? heading_->show({}) : go({here().event, name.empty() ? here().run : name});
            showRuns();
        };
    };
    context_.replays.ask(runs_, work, [this](const std::string& reason) {
        showError(this, reason);
        heading_->show({});
        context_.retry();
    });
}

void Window::follow(const Link& link) {
    Place place = here();
    if (link.to == Link::To::Event || (link.event && EventId{*link.event} != place.event)) {
        const uint64_t event = link.to == Link::To::Event ? link.index : *link.event;
        if (!context_.outline || event >= context_.outline->events.size()) return;
        place = {EventId{event}, place.run};
    }
    if (link.to == Link::To::Packet && !link.event && events_ && !place.run.empty()) {
        const auto isWanted = [&](const inspect::EventSubmission& each) {
            return each.submission.number == link.index;
        };
        if (isLoading_ || !report_ || !report_->hardware ||
            std::ranges::none_of(report_->hardware->submissions, isWanted))
            return followToSubmission(link);
    }
    place.link = link.to == Link::To::Event || link.to == Link::To::Draw ? std::nullopt : std::optional(link);
    if (link.to == Link::To::Draw) place.draw = uint32_t(link.index);
    go(std::move(place));
}

void Window::followToSubmission(const Link& link) {
    auto work = [this, link, from = here()](Explorer& explorer) -> Delivery {
        const std::optional<EventId> event = explorer.submission(from.run, link.index).event;
        const Place place{
            event.value_or(from.event), from.run, {}, event ? std::nullopt : std::optional(link.index), {}, link};
        return [this, place] { go(place); };
    };
    reports_.ask(draws_, work, [this](const std::string& reason) { showError(this, reason); });
}

void Window::go(Place place) {
    constexpr size_t kMostRemembered = 500;
    if (history_.empty() || place != here()) {
        history_.resize(std::min(history_.size(), position_ + 1));
        if (history_.size() == kMostRemembered) history_.erase(history_.begin());
        position_ = history_.size();
        history_.push_back(std::move(place));
    }
    arrive();
}

void Window::step(int places) {
    if (position_ + size_t(places) >= history_.size()) return;
    position_ += size_t(places);
    arrive();
}

void Window::arrive() {
    back_->setEnabled(position_ > 0);
    forward_->setEnabled(position_ + 1 < history_.size());
    Place wanted = here();
    wanted.link.reset();
    if (std::exchange(requested_, wanted) == wanted) return revealLink();
    if (options_) options_->show(wanted.options);
    if (events_) events_->select(wanted.event);
    if (timeline_) timeline_->select(wanted.event);
    load();
}

void Window::load() {
    isLoading_ = true;
    const inspect::Selection selection{here().event, here().run, here().draw, here().submission};
    const auto deliver = [this](inspect::EventReport report) -> Delivery {
        return [this, shared = std::make_shared<const inspect::EventReport>(std::move(report))] { present(shared); };
    };
    const auto failed = [this](const std::string& reason) { fail(reason); };
    if (opening_.kind == FileKind::Capture) {
        heading_->show({{formatted("Event {}", uint64_t(selection.event)), Tone::Accent, true}, {"replaying…"}});
        return reports_.ask(this, [=](Explorer& explorer) { return deliver(explorer.report(selection)); }, failed);
    }
    auto work = [kind = opening_.kind, question = fileQuestion(), selection, deliver] {
        inspect::EventReport report = kind == FileKind::Packets   ? inspect::reportOnDump(question)
                                      : kind == FileKind::Shaders ? inspect::reportOnShaders(question)
                                      : kind == FileKind::Surface ? inspect::reportOnSurface(question)
                                                                  : inspect::EventReport{};
        report.selection = selection;
        return deliver(std::move(report));
    };
    reports_.background().request(this, work, failed);
}

inspect::FileQuestion Window::fileQuestion() const {
    const Place place = here();
    return {opening_.path, place.run.empty() ? nullptr : &decode::chipNamed(place.run), place.draw, place.options,
            opening_.mesa};
}

void Window::present(const Report& report) {
    isLoading_ = false;
    failure_.clear();
    // A kernel on buffers has no texture to open on.
    if (events_ && !report_ && report->state && report->textures.empty() && docks_.named("Texture")->isSeen())
        docks_.raise(docks_.named("Buffer"));
    report_ = report;
    showHeading();
    listDraws();
    for (Pane* pane : docks_.panes()) {
        pane->setEnabled(true);
        pane->setReport(report);
    }
    // Only once all have the report, as one pane may mark another's code.
    for (Pane* pane : docks_.panes()) pane->setSeen(pane->isSeen());
    revealLink();
}

void Window::fail(const std::string& reason) {
    isLoading_ = false;
    failure_ = reason;
    heading_->show({{sentence(reason), Tone::Bad}});
    showChosenRun();
    for (Pane* pane : docks_.panes()) pane->showNothing(sentence(reason));
}

void Window::revealLink() {
    const std::optional<Link> link = here().link;
    if (!link || ((isLoading_ || !failure_.empty()) && link->to != Link::To::Call)) return;
    for (Pane* pane : docks_.panes())
        if (pane->reveal(*link)) docks_.raise(pane);
}

}  // namespace gpuscope::app
