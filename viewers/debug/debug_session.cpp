#include "viewers/debug/debug_session.h"

#include "inspect/explore/explorer.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

Report listingOf(const DebugTarget& target) {
    EventReport report{.state = target.api, .resources = target.resources};
    for (const Shader& function : target.code.functions) report.shaders.emplace_back(function);
    return std::make_shared<const EventReport>(std::move(report));
}

void evaluate(Debugger& debugger, DisplayedValue& value, bool hasMoved) {
    const std::string before = value.text;
    try {
        value.text = valueText(debugger, debugger.evaluate(value.expression));
        value.isKnown = true;
    } catch (const std::runtime_error& error) {
        value.text = error.what();
        value.isKnown = false;
    }
    value.hasChanged = hasMoved ? value.text != before : value.hasChanged && value.text == before;
}

std::shared_ptr<DebugSession> sessionOf(Context& context) {
    std::shared_ptr<DebugSession> session = context.debugSession.lock();
    if (!session) context.debugSession = session = std::make_shared<DebugSession>(context);
    return session;
}

}  // namespace

void DebugSession::follow(const Report& report) {
    const Report earlier = std::exchange(report_, report);
    const bool isSameEvent = earlier && earlier->selection.event == report->selection.event;
    if (isSameEvent && earlier->selection.run == report->selection.run) return;
    const std::string chip = chip_;
    for (const decode::Chip* each : debuggableChips())
        if (each->name == report->selection.run && (!earlier || earlier->selection.run != each->name))
            chip_ = each->name;
    isLaunch_ = report->event && report->event->kind == "dispatch";
    if (isSameEvent && chip == chip_) return;
    isLaunch_ ? open() : (close(), tell());
}

void DebugSession::chooseChip(const std::string& chip) {
    chip_ = chip;
    open();
}

void DebugSession::close() {
    thread_.background().cancel();
    for (const char& topic : topics_) thread_.background().drop(&topic);
    thread_.background().drop(this);
    waiting_ = 0;
    held_.reset();
    answers_ = {};
    failure_.clear();
}

void DebugSession::open() {
    close();
    held_ = std::make_shared<Held>();
    auto work = [this, held = held_, event = report_->selection.event, chip = chip_](Explorer& explorer) {
        Session& session = explorer.session();
        held->debugger.emplace(session, event,
                               chipToDebugOn(session, chip.empty() ? std::nullopt : std::optional(chip)));
        held->answers = {held->debugger->target(), listingOf(*held->debugger->target())};
        return deliveryOf(held);
    };
    thread_.ask(this, work, [this](const std::string& reason) {
        failure_ = reason;
        tell();
    });
    tell();
}

Background::Delivery DebugSession::deliveryOf(const std::shared_ptr<Held>& held) {
    DebugAnswers& answers = held->answers;
    const DebugState& now = held->debugger->state();
    const bool hasMoved = answers.state.view && answers.state.view->time != now.view->time;
    answers.state = now;
    for (DisplayedValue& value : answers.values) evaluate(*held->debugger, value, hasMoved);
    return [this, answers] {
        answers_ = answers;
        tell();
    };
}

void DebugSession::run(Command command) {
    // A key that is held down must not get far ahead of the kernel.
    if (!held_ || waiting_ == topics_.size()) return;
    ++waiting_;
    auto work = [this, held = held_, command = std::move(command)]() -> Background::Delivery {
        if (!held->debugger) return [this] { --waiting_; };
        held->answers.remark.clear();
        try {
            command(*held->debugger, held->answers);
        } catch (const std::runtime_error& error) {
            held->answers.remark = error.what();
        }
        return [this, deliver = deliveryOf(held)] {
            --waiting_;
            deliver();
        };
    };
    thread_.background().request(&topics_[asked_++ % topics_.size()], work, [this](const std::string& reason) {
        --waiting_;
        answers_.remark = reason;
        tell();
    });
}

void DebugSession::findWriters(std::function<debug::Span(Debugger&)> locate) {
    run([locate = std::move(locate)](Debugger& debugger, DebugAnswers& answers) {
        const debug::Span span = locate(debugger);
        answers.writers = std::make_shared<const Writers>(debugger.findWriters(span));
        if (!answers.writers->whyPartial.empty()) {
            answers.remark = "not all of the launch was searched: " + answers.writers->whyPartial;
        } else if (answers.writers->count == 0) {
            answers.remark = (span.space == debug::Space::Lds ? "this work-group has not yet written "
                                                              : "this launch does not write ") +
                             answers.target->nameOf(span.space, span.address);
        }
    });
}

void DebugSession::tell() const {
    for (const auto& listener : listeners) listener();
}

DebugPane::DebugPane(Context& context, const QString& title) : Pane(context, title), session_(sessionOf(context)) {
    session_->listeners.emplace_back([this] { showAnswers(); });
}

void DebugPane::present() {
    session_->follow(report_);
    // The session says nothing of a launch that it has open already, but a failure may have taken the pane's place.
    if (!explanation().isEmpty()) showAnswers();
}

void DebugPane::showAnswers() {
    if (!answers().target) {
        shown_.reset();
        origin()->show({});
        if (!session_->isLaunch()) return explain("Select an OpenCL launch or a compute dispatch to step through it.");
        if (session_->failure().empty()) return explain("Replaying up to the launch on a virtual chip…");
        return explain(sentence(session_->failure()), "Try again", [this] { session_->open(); });
    }
    if (std::exchange(shown_, answers().target) != answers().target || origin()->text().isEmpty()) {
        setOrigin("executed", formatted("on virtual {}", target().chip.name));
        showTarget();
    }
    showContent();
    showState();
}

}  // namespace gpuscope::viewers
