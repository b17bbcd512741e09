// The debugger that four panes share. It runs on a thread of its own, and they show what it last answered.
#pragma once

#include "inspect/debug/debug_text.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

namespace debug = decode::debug;

struct DisplayedValue {
    std::string expression;
    std::string text;  // Or why it has none.
    bool isKnown = false;
    bool hasChanged = false;
};

struct DebugAnswers {
    std::shared_ptr<const inspect::DebugTarget> target;  // Null until the launch is loaded.
    Report listing;                                      // Its shaders are the target's functions.
    inspect::DebugState state;
    std::vector<DisplayedValue> values;
    std::shared_ptr<const inspect::DebugProfile> profile;
    std::shared_ptr<const inspect::Writers> writers;  // Of the last bytes that were asked about.
    std::shared_ptr<const debug::Span> located;       // The last bytes that the user went to.
    std::string remark;                               // On the last command: its error, or that it found nothing.
};

class DebugSession {
public:
    // It may also change the answers that go beyond the debugger's state.
    using Command = std::function<void(inspect::Debugger&, DebugAnswers&)>;

    explicit DebugSession(Context& context) : thread_(context.addThread("Debugging")) {}

    // Loads the report's launch, unless it is the one that is open. Another event closes that.
    void follow(const Report& report);
    void chooseChip(const std::string& chip);
    void open();

    // Commands run in order.
    void run(Command command);
    void findWriters(std::function<debug::Span(inspect::Debugger&)> locate);

    const DebugAnswers& answers() const { return answers_; }
    bool isLaunch() const { return isLaunch_; }
    // Why the launch could not be loaded.
    const std::string& failure() const { return failure_; }

    std::vector<std::function<void()>> listeners;

private:
    // The thread's own.
    struct Held {
        std::optional<inspect::Debugger> debugger;
        DebugAnswers answers;
    };

    void close();
    Background::Delivery deliveryOf(const std::shared_ptr<Held>& held);
    void tell() const;

    CaptureThread& thread_;
    Report report_;
    std::string chip_;  // Empty for the default.
    bool isLaunch_ = false;
    std::shared_ptr<Held> held_;
    DebugAnswers answers_;
    std::string failure_;
    std::array<char, 16> topics_{};  // One for each command that may wait.
    size_t asked_ = 0, waiting_ = 0;
};

// A pane that shows the session's answers, or why there are none.
class DebugPane : public Pane {
public:
    DebugPane(Context& context, const QString& title);

protected:
    // The first for a launch that is new to the pane, and then the second for each answer.
    virtual void showTarget() {}
    virtual void showState() = 0;

    const DebugAnswers& answers() const { return session_->answers(); }
    bool hasTarget() const { return shown_ != nullptr; }
    const inspect::DebugTarget& target() const { return *shown_; }
    const inspect::DebugState& state() const { return answers().state; }

    const std::shared_ptr<DebugSession> session_;

private:
    void present() override;
    void showAnswers();

    std::shared_ptr<const inspect::DebugTarget> shown_;
};

}  // namespace gpuscope::viewers
