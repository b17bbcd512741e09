// Expressions, breakpoints and watchpoints, the writes that were asked for, the group's waves and the launch's names.
#include <QComboBox>
#include <QLineEdit>
#include <QToolButton>

#include "viewers/debug/debug_session.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using On = debug::Trap::On;

// What a row's key holds in its high half.
enum class Listed : uint8_t { Nothing, Value, Breakpoint, Wave };

constexpr uint64_t keyOf(Listed kind, uint64_t number) { return uint64_t(kind) << 32 | number; }

struct Addition {
    const char* title;
    const char* example;
    std::optional<On> on;  // Nothing for an expression.
};

constexpr Addition kAdditions[] = {
    {"Show", "An expression: (float)v3, out[gid]", std::nullopt},
    {"Break at", "12, *0x40 if v3 > 0.5, ds_* any", On::Code},
    {"Watch writes", "out[5], lds[0]@16, v3", On::Write},
    {"Watch reads", "in[5] if lane == 0", On::Read},
    {"Watch both", "lds[8]", On::Access},
};

class WatchPane : public DebugPane {
public:
    explicit WatchPane(Context& context) : DebugPane(context, "Watch") {
        for (const Addition& addition : kAdditions) kind_->addItem(addition.title);
        showExample();
        tree_->setHeaderHidden(true);
        tree_->onCurrent = [this](uint64_t key) { choose(key); };
        setContent(makeStack({makeBar({kind_, entry_}), tree_, makeBar({condition_, toggle_, remove_})}));
    }

private:
    void showExample() { entry_->setPlaceholderText(kAdditions[kind_->currentIndex()].example); }

    void add() {
        const std::string text = entry_->text().trimmed().toStdString();
        if (text.empty()) return;
        added_ = entry_->text();
        session_->run([text, on = kAdditions[kind_->currentIndex()].on](Debugger& debugger, DebugAnswers& answers) {
            if (on) return void(on == On::Code ? debugger.addBreakpoint(text) : debugger.addWatchpoint(*on, text));
            debugger.evaluate(text);
            answers.values.push_back({text});
        });
    }

    const Breakpoint* chosenBreakpoint() const {
        for (const Breakpoint& each : state().breakpoints)
            if (keyOf(Listed::Breakpoint, each.trap.number) == chosen_) return &each;
        return nullptr;
    }

    bool isValueChosen() const {
        return Listed(chosen_ >> 32) == Listed::Value && uint32_t(chosen_) < answers().values.size();
    }

    void choose(uint64_t key) {
        chosen_ = key;
        condition_->setText(chosenBreakpoint() ? toQt(chosenBreakpoint()->trap.condition) : "");
        updateControls();
        if (Listed(key >> 32) == Listed::Wave && uint32_t(key) != state().view->wave)
            session_->run([key](Debugger& debugger, DebugAnswers&) { debugger.chooseLane(uint32_t(key), 0); });
    }

    void updateControls() {
        const Breakpoint* breakpoint = chosenBreakpoint();
        condition_->setEnabled(breakpoint);
        toggle_->setEnabled(breakpoint);
        toggle_->setText(!breakpoint || breakpoint->isEnabled ? "Disable" : "Enable");
        remove_->setEnabled(breakpoint || isValueChosen());
    }

    void setCondition() {
        session_->run([number = uint32_t(chosen_), text = condition_->text().toStdString()](
                          Debugger& debugger, DebugAnswers&) { debugger.setCondition(number, text); });
    }

    void toggle() {
        session_->run([number = uint32_t(chosen_), isOn = !chosenBreakpoint()->isEnabled](
                          Debugger& debugger, DebugAnswers&) { debugger.enableBreakpoint(number, isOn); });
    }

    void remove() {
        session_->run(
            [number = uint32_t(chosen_), isValue = isValueChosen()](Debugger& debugger, DebugAnswers& answers) {
                if (!isValue) return debugger.removeBreakpoint(number);
                if (number < answers.values.size()) answers.values.erase(answers.values.begin() + number);
            });
        choose(0);
    }

    std::vector<Row> valueRows() const {
        std::vector<Row> rows;
        for (const DisplayedValue& value : answers().values) {
            const Tone tone = !value.isKnown ? Tone::Faint : value.hasChanged ? Tone::Changed : Tone::Text;
            rows.push_back({.cells = {{toQt(value.expression)}, {toQt(value.text), tone}},
                            .tip = toQt(value.text),
                            .key = keyOf(Listed::Value, rows.size())});
        }
        return rows;
    }

    std::vector<Row> breakpointRows() const {
        std::vector<Row> rows;
        for (const Breakpoint& each : state().breakpoints) {
            const Tone tone = each.isEnabled ? Tone::Text : Tone::Faint;
            rows.push_back({.cells = {{.text = formatted("{} {}", each.trap.number, each.kind()),
                                       .tone = tone,
                                       .dot = each.isEnabled ? Tone::Bad : Tone::Faint},
                                      {.text = toQt(each.text()),
                                       .tone = tone,
                                       .aside = each.hits ? counted(each.hits, "hit") : ""}},
                            .tip = toQt(each.text()),
                            .key = keyOf(Listed::Breakpoint, each.trap.number)});
        }
        return rows;
    }

    std::vector<Row> writeRows() const {
        std::vector<Row> rows;
        if (!answers().writers) return rows;
        for (const debug::Touch& touch : answers().writers->latest)
            rows.push_back(
                {.cells = {{toQt("work-item " + textOf(touch.item))}, {toQt(placeText(target().code, touch.pc))}},
                 .tip = toQt(touchText(target(), touch)),
                 .key = 0});
        return rows;
    }

    std::vector<Row> waveRows() const {
        std::vector<Row> rows;
        for (const debug::WaveSummary& wave : state().view->waves) {
            const bool hasEnded = wave.state == debug::WaveState::Ended;
            rows.push_back(
                {.cells = {{formatted("wave {}", rows.size()),
                            rows.size() == state().view->wave ? Tone::Accent : Tone::Text},
                           {.text = hasEnded ? "ended" : toQt(placeText(target().code, wave.pc)),
                            .aside = wave.state == debug::WaveState::AtBarrier ? toQt(nameOf(wave.state)) : ""}},
                 .key = keyOf(Listed::Wave, rows.size())});
        }
        return rows;
    }

    std::vector<Row> nameRows() const {
        std::vector<Row> rows;
        for (const debug::Symbol& symbol : target().symbols)
            if (!target().isAlias(symbol))
                rows.push_back(
                    {.cells = {{toQt(symbol.name)},
                               {.text = toQt(valueText(symbol.type, symbol.bits)), .aside = toQt(symbol.type.name())}},
                     .key = 0});
        return rows;
    }

    void showTarget() override { chosen_ = 0; }

    void showState() override {
        if (std::exchange(added_, {}) == entry_->text() && answers().remark.empty()) entry_->clear();
        std::vector<Row> sections;
        std::vector<size_t> path;
        const auto addSection = [&](const QString& title, std::vector<Row> rows) {
            for (size_t index = 0; index < rows.size(); ++index)
                if (chosen_ && rows[index].key == chosen_ && Listed(chosen_ >> 32) != Listed::Wave)
                    path = {sections.size(), index};
            if (!rows.empty())
                sections.push_back(
                    {.cells = {{title, Tone::Faint}}, .children = Rows::of(std::move(rows)), .isOpen = true, .key = 0});
        };
        addSection("Expressions", valueRows());
        addSection("Breakpoints", breakpointRows());
        addSection(answers().writers ? counted(answers().writers->count, "write") + " found, the last at the end" : "",
                   writeRows());
        addSection("Waves", waveRows());
        addSection(target().api.launch.kernel.empty() ? "Buffers and uniforms" : "Arguments", nameRows());
        tree_->replaceRows(Rows::of(std::move(sections)));
        if (!path.empty()) tree_->reveal(path);
        updateControls();
    }

    QComboBox* kind_ = makeChoice({}, "What to add", [this] { showExample(); });
    QLineEdit* entry_ = makeEntry("Expression or location", [this] { add(); });
    RowTree* tree_ = new RowTree("Watched", {{"Name", 170}, {"Value"}}, context_.follow);
    QLineEdit* condition_ = makeEntry("Condition of the breakpoint", [this] { setCondition(); });
    QToolButton* toggle_ = makeButton("Disable", "Switch the breakpoint off or on", [this] { toggle(); });
    QToolButton* remove_ = makeButton("Remove", "Remove the chosen row", [this] { remove(); });
    uint64_t chosen_ = 0;
    QString added_;  // The entry is cleared once that has been taken.
};

const Docked<WatchPane> kDocked{{FileKind::Capture, Quarter::Usage, 4}};

}  // namespace
}  // namespace gpuscope::viewers
