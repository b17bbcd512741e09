#include "app/gui/window.h"

#include <QAction>
#include <QApplication>
#include <QFileInfo>
#include <QMouseEvent>
#include <QProgressBar>
#include <QScreen>
#include <QSettings>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "inspect/capturing/replay_capture.h"
#include "inspect/explore/explorer.h"
#include "viewers/events/event_pane.h"
#include "viewers/events/timeline.h"
#include "viewers/panes.h"
#include "viewers/parts/dialogs.h"

namespace gpuscope::app {

using namespace viewers;
using inspect::EventId;
using inspect::Explorer;
using Delivery = Background::Delivery;

Window::Window(Opening opening) : opening_(std::move(opening)), context_(opening_.path) {
    // First, so that the events are read while the widgets are made.
    if (opening_.kind == FileKind::Capture) openCapture();
    setWindowTitle(QFileInfo(toQt(opening_.path)).fileName() + " — gpuscope");
    resize(1600, 900);
    openDrops(this);
    context_.follow = [this](const Link& link) { follow(link); };
    context_.retry = [this] {
        context_.replays.startAfresh();
        if (!history_.empty()) load();
    };
    context_.arrange = [this](std::string_view name) {
        for (const Preset& preset : kPresets)
            if (preset.name == name) docks_.arrange(preset);
    };
    context_.addRun = [this](const std::string& chip) { addRun(chip); };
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
    makePanes();
    makeToolBar();
    makeStatusBar();
    docks_.arrange(kPresets[0]);
    if (opening_.kind != FileKind::Capture) {
        const bool isSource =
            opening_.kind == FileKind::Shaders &&
            !QStringList({"nir", "log", "elf", "o", "co", "hsaco"}).contains(QFileInfo(toQt(opening_.path)).suffix());
        go({.run = opening_.gpu.value_or(isSource ? "polaris10" : "")});
        listRuns({});
    }
}

// The panes point into the context, which would otherwise go before them.
Window::~Window() {
    for (Background* thread : context_.threads()) thread->stop();
    for (Pane* pane : docks_.panes()) delete pane;
}

void Window::makePanes() {
    const auto add = [&](Quarter quarter, std::initializer_list<Pane* (*)(Context&)> makers) {
        for (const auto& make : makers) docks_.add(make(context_), quarter);
    };
    if (opening_.kind == FileKind::Packets) {
        add(Quarter::Picture, {makePacketPane});
        return add(Quarter::Hardware, {makeRegisterPane, makeResourcePane, makePluginPane});
    }
    add(Quarter::Usage, {makeUsagePane});
    add(Quarter::Code, {makeShaderPane, makeWorkbenchPane});
    if (opening_.kind == FileKind::Shaders) return;
    docks_.add(events_ = new EventPane(context_), Quarter::Events);
    add(Quarter::Picture, {makeTexturePane, makeBufferPane});
    add(Quarter::Hardware, {makeResourcePane, makePacketPane, makeRegisterPane, makeStatePane, makePluginPane});
    add(Quarter::Code, {makeCallPane, makeComparePane, makeSqlPane});
}

void Window::makeStatusBar() {
    statusBar()->setSizeGripEnabled(false);
    if (events_) {
        timeline_ = new Timeline(context_);
        statusBar()->addPermanentWidget(timeline_->legend());
        statusBar()->addPermanentWidget(timeline_, 1);
    }
    progress_ = new QProgressBar;
    progress_->setTextVisible(false);
    progress_->setFixedWidth(120);
    cancel_ = makeButton("Cancel", "Cancel the work in progress", [this] {
        for (Background* thread : context_.threads()) thread->cancel();
    });
    cancel_->setFont(smallFont());
    cancel_->setFixedHeight(18);
    for (QWidget* widget : std::initializer_list<QWidget*>{progress_, cancel_}) {
        QSizePolicy policy = widget->sizePolicy();
        policy.setRetainSizeWhenHidden(true);
        widget->setSizePolicy(policy);
        statusBar()->addPermanentWidget(widget);
        widget->hide();
    }
    auto* ticks = new QTimer(this);
    connect(ticks, &QTimer::timeout, [this] { showProgress(); });
    ticks->start(150);
}

bool Window::isIdle() { return std::ranges::all_of(context_.threads(), &Background::isIdle); }

void Window::showProgress() {
    busyTicks_ = isIdle() ? 0 : busyTicks_ + 1;
    const double share = context_.replays.background().progress();
    progress_->setRange(0, share < 0 ? 0 : 1000);
    progress_->setValue(int(share * 1000));
    progress_->setVisible(busyTicks_ > 1);
    cancel_->setVisible(busyTicks_ > 1);
    // What the panes still show is another event's, and must not pass for this one's.
    for (Pane* pane : docks_.panes())
        if (pane != events_) pane->setEnabled(!isLoading_ || busyTicks_ <= 2);
}

void Window::waitUntilDrawn() {
    // Drawing may itself ask for work, as the list of calls does.
    for (int calm = 0; calm < 2; calm = isIdle() ? calm + 1 : 0) {
        while (!isIdle()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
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

void Window::closeEvent(QCloseEvent*) {
    if (!remembersLayout_) return;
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
        return [this, outline, notes = loadNotes(explorer.session()), runs = explorer.runNames()] {
            context_.outline = outline_ = outline;
            events_->setOutline(outline, notes);
            timeline_->setOutline(outline);
            if (const auto event = opening_.event ? EventId{*opening_.event} : outline->usefulEvent())
                go({*event, opening_.gpu.value_or(runs.empty() ? "" : runs.back())});
            else
                for (Pane* pane : docks_.panes()) pane->showNothing("The capture has no events.");
            listRuns(runs);
        };
    };
    context_.listings.ask(this, work, [this](const std::string& reason) {
        events_->explain(sentence(reason));
        fail(reason);
    });
}

void Window::addRun(const std::string& chip) {
    heading_->show({{"Replaying on " + toQt(chip) + "…", Tone::Text}});
    auto work = [this, chip](Explorer& explorer) -> Delivery {
        const inspect::ReplayResult result = inspect::replayCapture(
            opening_.path, {.chip = &decode::virtualChipNamed(chip), .onProgress = explorer.session().onProgress});

        return [this, chip, failure = result.failure, runs = explorer.runNames()] {
            context_.replays.startAfresh();
            if (!failure.empty()) showError(this, fmt::format("the replay on {} ended early: {}", chip, failure));
            if (std::ranges::count(runs, chip) && !history_.empty()) go({here().event, chip});
            listRuns(runs);
        };
    };
    context_.replays.ask(runs_, work, [this](const std::string& reason) {
        showError(this, reason);
        if (!history_.empty()) load();
    });
}

void Window::follow(const Link& link) {
    Place place = here();
    if (link.event && EventId{*link.event} != place.event) place = {EventId{*link.event}, place.run};
    if (link.to == Link::To::Event) {
        if (!outline_ || link.index >= outline_->events.size()) return;
        place = {EventId{link.index}, place.run};
    } else if (link.to == Link::To::Draw) {
        place = {place.event, place.run, uint32_t(link.index)};
    } else {
        place.link = link;
    }
    go(std::move(place));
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
    if (events_) events_->select(wanted.event);
    if (timeline_) timeline_->select(wanted.event);
    load();
}

void Window::load() {
    isLoading_ = true;
    const inspect::Selection selection{here().event, here().run, here().draw};
    const auto deliver = [this](inspect::EventReport report) -> Delivery {
        return [this, shared = std::make_shared<const inspect::EventReport>(std::move(report))] { present(shared); };
    };
    const auto failed = [this](const std::string& reason) { fail(reason); };
    if (opening_.kind == FileKind::Capture) {
        heading_->show({{formatted("Event {}", uint64_t(selection.event)), Tone::Accent, true}, {"replaying…"}});
        return context_.replays.ask(
            this, [=](Explorer& explorer) { return deliver(explorer.report(selection)); }, failed);
    }
    auto work = [this, selection, deliver] {
        const decode::Chip* chip = selection.run.empty() ? nullptr : &decode::chipNamed(selection.run);
        inspect::EventReport report = opening_.kind == FileKind::Packets
                                          ? inspect::reportOnDump(opening_.path, chip, selection.draw)
                                          : inspect::reportOnShaders(opening_.path, chip);
        report.selection = selection;
        return deliver(std::move(report));
    };
    context_.replays.background().request(this, work, failed);
}

void Window::present(const Report& report) {
    isLoading_ = false;
    failure_.clear();
    // A kernel on buffers has no texture to open on.
    if (events_ && !report_ && report->state && report->textures.empty() && docks_.named("Texture")->isSeen())
        docks_.raise(docks_.named("Buffer"));
    report_ = report;
    heading_->show({{report->event ? formatted("Event {}", uint64_t(report->selection.event)) : "", Tone::Accent, true},
                    {toQt(report->event ? report->call : opening_.path), Tone::Text}});
    listDraws();
    for (Pane* pane : docks_.panes()) {
        pane->setEnabled(true);
        pane->setReport(report);
    }
    revealLink();
}

void Window::fail(const std::string& reason) {
    isLoading_ = false;
    failure_ = reason;
    heading_->show({{sentence(reason), Tone::Bad}});
    for (Pane* pane : docks_.panes()) pane->showNothing(sentence(reason));
}

void Window::revealLink() {
    const std::optional<Link> link = here().link;
    if (!link || (isLoading_ && link->to != Link::To::Call)) return;
    for (Pane* pane : docks_.panes())
        if (pane->reveal(*link)) docks_.raise(pane);
}

}  // namespace gpuscope::app
