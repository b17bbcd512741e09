// The debugger's controls, over the source and the machine code with the present place, breakpoints and the profile.
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>

#include "inspect/explore/event_report.h"
#include "viewers/debug/debug_session.h"
#include "viewers/debug/margin.h"
#include "viewers/panes.h"
#include "viewers/shaders/isa_listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using enum Direction;

struct Motion {
    const char* caption;
    const char* name;
    const char* key;
    std::optional<StepUnit> unit;  // Nothing to continue.
    Direction direction;
};

constexpr Motion kMotions[] = {
    {"◀◀", "Continue backward", "Shift+F10", std::nullopt, Backward},
    {"◀ Out", "Step back out of the function", "Ctrl+Shift+F8", StepUnit::OutOfFunction, Backward},
    {"◀ Over", "Step back a line, over calls", "Shift+F8", StepUnit::LineOverCalls, Backward},
    {"◀ Line", "Step back a line", "Shift+F7", StepUnit::Line, Backward},
    {"◀ Instruction", "Step back an instruction", "Shift+F6", StepUnit::Instruction, Backward},
    {"Instruction ▶", "Step an instruction", "F6", StepUnit::Instruction, Forward},
    {"Line ▶", "Step a line", "F7", StepUnit::Line, Forward},
    {"Over ▶", "Step a line, over calls", "F8", StepUnit::LineOverCalls, Forward},
    {"Out ▶", "Step out of the function", "Ctrl+F8", StepUnit::OutOfFunction, Forward},
    {"▶▶", "Continue", "F10", std::nullopt, Forward},
};

template <class Key>
const Measured* measuredAt(const std::map<Key, Measured>& profile, const Key& key) {
    const auto found = profile.find(key);
    return found == profile.end() ? nullptr : &found->second;
}

class CodePane : public DebugPane {
public:
    explicit CodePane(Context& context) : DebugPane(context, "Debugger") {
        QWidget* bar = makeBar({makeButton("Restart", "Go to the start of the work-group", [this] {
            session_->run([](Debugger& debugger, DebugAnswers&) { debugger.restart(); });
        })});
        for (const Motion& motion : kMotions) bar->layout()->addWidget(buttons_.emplace_back(makeMotionButton(motion)));
        for (const decode::Chip* chip : debuggableChips()) chips_->addItem(toQt(chip->name));
        item_->setFixedWidth(110);
        for (QWidget* control :
             std::initializer_list<QWidget*>{new Caption({{"  Work-item"}}), item_, profiles_, chips_})
            bar->layout()->addWidget(control);
        static_cast<QBoxLayout*>(bar->layout())->addStretch();

        source_->onMargin = [this](size_t line) { toggleBreakpoint(locationOf(source_, line)); };
        isa_->onMargin = [this](size_t line) { toggleBreakpoint(locationOf(isa_, line)); };
        source_->onPick = [this](size_t line, int) { markInstructionsOf({file_, uint32_t(line + 1)}); };
        isa_->onPick = [this](size_t line, int column) { isa_->trace(uint32_t(line), column); };
        for (Listing* listing : std::initializer_list<Listing*>{source_, isa_}) addActions(listing);
        for (Caption* caption : {sourceCaption_, isaCaption_}) caption->setFont(smallFont());
        status_->setObjectName("Debugger status");
        isaCaption_->setObjectName("Debugger legend");
        setContent(makeStack({bar, makeBar({status_, nullptr, functions_}),
                              makeSplit(Qt::Horizontal, {{makeStack({sourceCaption_, sourceSlot_}), 46},
                                                         {makeStack({isaCaption_, isa_}), 54}})}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Writer || !refresh() || !report_->state ||
            link.index >= report_->state->bindings.size())
            return false;
        context_.arrange("Debugger");
        session_->findWriters([id = report_->state->bindings[link.index].resource.id,
                               byte = link.part](Debugger& debugger) { return debugger.target()->byteOf(id, byte); });
        return true;
    }

private:
    using Location = std::function<Breakpoint(const DebugCode&)>;

    const DebugCode& code() const { return target().code; }
    bool hasEnded() const { return state().wave().state == debug::WaveState::Ended; }
    uint64_t addressOf(size_t instruction) const { return code().addressOf({function_, uint32_t(instruction)}); }

    QToolButton* makeMotionButton(const Motion& motion) {
        QToolButton* button = makeButton(motion.caption, motion.name, [this, &motion] {
            session_->run([&motion](Debugger& debugger, DebugAnswers&) {
                motion.unit ? debugger.step(*motion.unit, motion.direction) : debugger.resume(motion.direction);
            });
        });
        button->setToolTip(formatted("{} ({})", motion.name, motion.key));
        // A button's own shortcut waits for its animation, and so would lose the repeats of a key that is held.
        connect(button->addAction(motion.name, QKeySequence(motion.key)), &QAction::triggered, button,
                &QToolButton::click);
        return button;
    }

    void addActions(Listing* listing) {
        const auto add = [&](const char* title, const char* key, std::function<void(const Location&)> act) {
            QAction* action = listing->addAction(title, QKeySequence(key));
            action->setShortcutContext(Qt::WidgetShortcut);
            connect(action, &QAction::triggered, [this, listing, act = std::move(act)] {
                if (listing->current()) act(locationOf(listing, *listing->current()));
            });
        };
        add("Set or remove a breakpoint", "F9", [this](const Location& location) { toggleBreakpoint(location); });
        for (const Direction direction : {Forward, Backward}) {
            add(direction == Forward ? "Run to the chosen line" : "Run back to the chosen line",
                direction == Forward ? "F4" : "Shift+F4", [this, direction](const Location& location) {
                    session_->run([=](Debugger& debugger, DebugAnswers& answers) {
                        debugger.runTo(location(answers.target->code), direction);
                    });
                });
        }
    }

    Location locationOf(const Listing* listing, size_t line) const {
        if (listing == source_)
            return [at = SourceLine{file_, uint32_t(line + 1)}](const DebugCode& all) { return breakpointAt(all, at); };
        return [address = addressOf(line)](const DebugCode& all) {
            return Breakpoint{{.addresses = {address}}, all.nameOf(address)};
        };
    }

    void toggleBreakpoint(const Location& location) {
        session_->run([location](Debugger& debugger, DebugAnswers& answers) {
            const Breakpoint wanted = location(answers.target->code);
            for (const Breakpoint& each : debugger.state().breakpoints)
                if (std::ranges::binary_search(each.trap.addresses, wanted.trap.addresses[0]))
                    return debugger.removeBreakpoint(each.trap.number);
            debugger.addBreakpoint(wanted);
        });
    }

    void chooseItem() {
        session_->run([text = item_->text().toStdString()](Debugger& debugger, DebugAnswers& answers) {
            debugger.chooseItem(parseItem(text, answers.target->firstItem));
        });
    }

    void measure() {
        session_->run([choice = profiles_->currentIndex()](Debugger& debugger, DebugAnswers& answers) {
            answers.profile = choice ? std::make_shared<const DebugProfile>(debugger.profile(choice == 2)) : nullptr;
            if (choice && !answers.profile->whyPartial.empty())
                answers.remark = "the profile is not whole, as " + answers.profile->whyPartial;
        });
    }

    void markInstructionsOf(const SourceLine& line) {
        std::vector<uint32_t> instructions;
        for (uint32_t index = 0; index < isa_->count(); ++index)
            if (code().lineOf({function_, index}) == line) instructions.push_back(index);
        isa_->mark(std::move(instructions));
    }

    // `isAt` tells whether an address belongs to the line.
    template <class IsAt>
    LineMarks marksOf(IsAt isAt) const {
        LineMarks marks;
        for (const debug::WaveSummary& wave : state().view->waves)
            if (wave.state != debug::WaveState::Ended && isAt(wave.pc))
                (&wave == &state().wave() ? marks.isPresent : marks.hasOtherWave) = true;
        for (const Breakpoint& each : state().breakpoints)
            if (std::ranges::any_of(each.trap.addresses, isAt))
                marks.breakpoint = marks.breakpoint.value_or(false) || each.isEnabled;
        return marks;
    }

    std::optional<Tone> washOf(bool isPresent) const {
        if (!isPresent || hasEnded()) return std::nullopt;
        return state().stop.reason == debug::StopReason::Fault ? Tone::Bad : Tone::Changed;
    }

    void showTarget() override {
        chips_->setCurrentText(toQt(target().chip.name));
        profiles_->setCurrentIndex(0);
        functions_->clear();
        for (const Shader& function : code().functions) functions_->addItem(toQt(function.name));
        const bool hasCalls = code().functions.size() > 1;
        functions_->setVisible(hasCalls);
        for (size_t index = 0; index < buttons_.size(); ++index) {
            const std::optional<StepUnit> unit = kMotions[index].unit;
            buttons_[index]->setVisible(hasCalls ||
                                        (unit != StepUnit::LineOverCalls && unit != StepUnit::OutOfFunction));
            buttons_[index]->setEnabled(code().hasLines() ||
                                        (unit != StepUnit::Line && unit != StepUnit::LineOverCalls));
        }
        std::vector<Caption::Part> origins{{"executed", Tone::Good, true}, {toQt(target().summary())}};
        for (const std::string& note : target().notes) origins.push_back({toQt(note), Tone::Changed});
        origin()->show(std::move(origins));
        profile_.reset();
        shownView_.reset();
        showSource(code().mainFile());
        showFunction(0);
    }

    void showSource(uint32_t file) {
        file_ = file;
        const Margin margin = profile_ ? Margin(profile_->byLine) : Margin();
        std::vector<Caption::Part> parts = margin.legend();
        parts.insert(parts.begin(),
                     {file == code().mainFile() ? "Source" : toQt(code().sources()[file].name), Tone::Text});
        sourceCaption_->show(std::move(parts));
        if (file >= code().sources().size() || code().sources()[file].text.empty())
            return sourceSlot_->explain("The capture does not hold this source.");
        sourceSlot_->showContent();
        std::vector<ListedLine> lines;
        bool isInComment = false;
        for (const QString& text : toQt(code().sources()[file].text).split('\n')) {
            lines.push_back({.number = QString::number(lines.size() + 1), .text = text, .isInComment = isInComment});
            isInComment = endsInComment(text, isInComment);
        }
        const auto measuredOf = [this](size_t line) {
            return profile_ ? measuredAt(profile_->byLine, {file_, uint32_t(line + 1)}) : nullptr;
        };
        const auto lineAt = [this, lines](size_t line) {
            ListedLine listed = lines[line];
            listed.wash = washOf(code().lineAt(state().wave().pc) == SourceLine{file_, uint32_t(line + 1)});
            return listed;
        };
        const auto paintGutter = [=, this](QPainter& painter, const QRect& gutter, size_t line) {
            for (QRect cell(gutter.left(), 0, gutter.width(), source_->lineHeight());
                 line < source_->count() && cell.top() < gutter.height(); cell.translate(0, cell.height()), ++line) {
                const SourceLine here{file_, uint32_t(line + 1)};
                margin.paint(painter, cell, marksOf([&](uint64_t address) { return code().lineAt(address) == here; }),
                             measuredOf(line));
            }
        };
        source_->setContents({lines.size(), lineAt, Syntax::Source, 0, margin.width(), paintGutter, [=](size_t line) {
                                  return measuredOf(line) ? toQt(measuredOf(line)->description()) : QString();
                              }});
    }

    void showFunction(size_t function) {
        function_ = function;
        functions_->setCurrentIndex(int(function));
        const Margin margin = profile_ ? Margin(profile_->byAddress) : Margin();
        std::vector<Caption::Part> parts = margin.legend();
        parts.insert(parts.begin(), {"ISA", Tone::Text});
        parts.insert(parts.end(), {{"· live"}, {"VGPRs", Tone::Vector}, {"SGPRs", Tone::Scalar}});
        isaCaption_->show(std::move(parts));
        const auto measuredOf = [this](uint32_t index) {
            return profile_ ? measuredAt(profile_->byAddress, addressOf(index)) : nullptr;
        };
        const auto paintCell = [=, this](QPainter& painter, const QRect& cell, uint32_t index) {
            margin.paint(painter, cell,
                         marksOf([here = addressOf(index)](uint64_t address) { return address == here; }),
                         measuredOf(index));
        };
        isa_->show(
            answers().listing, function,
            {[this](uint32_t index, ListedLine& line) {
                 line.wash = washOf(addressOf(index) == state().wave().pc);
                 line.links.clear();  // They are of the window's run, which may be another chip's.
             },
             [=](uint32_t index) { return measuredOf(index) ? toQt(measuredOf(index)->description()) : QString(); },
             margin.width(), paintCell});
    }

    void showState() override {
        const debug::View& view = *state().view;
        const bool hasNewProfile = std::exchange(profile_, answers().profile) != answers().profile;
        if (hasNewProfile) showSource(file_), showFunction(function_);
        if (std::exchange(shownView_, state().view) != state().view || hasNewProfile) showPlace();
        if (answers().remark.empty() || !item_->hasFocus()) item_->setText(toQt(textOf(view.item)));

        using enum debug::StopReason;
        const debug::StopReason reason = state().stop.reason;
        std::vector<Caption::Part> parts{{formatted("wave {}, lane {}", view.wave, view.lane), Tone::Accent, true}};
        if (!hasEnded() && !state().isActive(view.lane)) parts.push_back({"inactive", Tone::Changed, true});
        if (state().wave().state != debug::WaveState::Running)
            parts.push_back({toQt(nameOf(state().wave().state)), Tone::Faint, true});
        if (!answers().remark.empty()) parts.push_back({sentence(answers().remark), Tone::Bad});
        parts.push_back(
            {toQt(stopText(target(), state())), reason == Fault || reason == Runaway ? Tone::Bad : Tone::Text});
        parts.push_back({(hasEnded() ? "" : toQt(placeText(code(), state().wave().pc)) + ", ") + "after " +
                         counted(state().wave().executed, "instruction")});
        std::erase_if(parts, [](const Caption::Part& part) { return part.text.isEmpty(); });
        status_->show(std::move(parts));
        source_->viewport()->update();
        isa_->viewport()->update();
    }

    // To choose a line brings it into sight, but its highlight would hide the wash.
    void showPlace() {
        const std::optional<CodePlace> place = code().placeOf(state().wave().pc);
        if (!place || hasEnded()) return;
        if (place->function != function_) showFunction(place->function);
        isa_->mark({});
        isa_->setCurrent(place->instruction);
        isa_->setCurrent({});
        const std::optional<SourceLine> line = code().lineOf(*place);
        if (!line) return;
        if (line->file != file_) showSource(line->file);
        source_->setCurrent(line->line - 1);
        source_->setCurrent({});
    }

    std::vector<QToolButton*> buttons_;  // As kMotions.
    QLineEdit* item_ = makeEntry("Work-item", [this] { chooseItem(); });
    QComboBox* profiles_ = makeChoice({"No profile", "Profile the launch", "Profile this work-group"},
                                      "Measured profile", [this] { measure(); });
    QComboBox* chips_ =
        makeChoice({}, "Chip to debug on", [this] { session_->chooseChip(chips_->currentText().toStdString()); });
    QComboBox* functions_ = makeChoice({}, "Function", [this] { showFunction(size_t(functions_->currentIndex())); });
    Caption *status_ = new Caption, *sourceCaption_ = new Caption, *isaCaption_ = new Caption;
    Listing* source_ = new Listing("Debugged source", context_.follow);
    Slot* sourceSlot_ = new Slot(source_);
    IsaListing* isa_ = new IsaListing(context_.follow, "Debugged code");
    uint32_t file_ = 0;
    size_t function_ = 0;
    std::shared_ptr<const DebugProfile> profile_;
    std::shared_ptr<const debug::View> shownView_;
};

const Docked<CodePane> kDocked{{FileKind::Capture, Quarter::Code, 9}};

}  // namespace
}  // namespace gpuscope::viewers
