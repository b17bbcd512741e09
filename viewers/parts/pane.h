// The frame of every view: a line on where its data came from, and either the view or the reason why it is empty.
#pragma once

#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

class QLabel;
class QPushButton;
class QStackedLayout;

namespace gpuscope::inspect {
struct EventReport;
}

namespace gpuscope::viewers {

using Report = std::shared_ptr<const inspect::EventReport>;

// Shows its content, or a message in its place.
class Slot : public QWidget {
public:
    explicit Slot(QWidget* content = nullptr);

    void setContent(QWidget* content);
    void showContent();
    // With a button, where something can be done about it.
    void explain(const QString& reason, const QString& remedy = {}, std::function<void()> act = {});
    // For a request: it explains the failure, with a button to try again.
    Background::Failure offerRetry(std::function<void()> again);
    // Empty while the content is shown.
    QString explanation() const;

private:
    QStackedLayout* pages_;
    QLabel* reason_;
    QPushButton* remedy_;
    std::function<void()> act_;
};

class Pane : public Slot {
public:
    Pane(Context& context, const QString& title);

    // The dock shows this as its title bar.
    Caption* origin() const { return origin_; }

    // A pane that is out of sight puts off the work until it is shown.
    void setReport(Report report);
    void setSeen(bool isSeen);
    bool isSeen() const { return isSeen_; }
    // There is no report to be had. A pane that does without one ignores this.
    virtual void showNothing(const QString& reason);
    // The capture has got another run.
    virtual void runsChanged() {}
    // False keeps the window open.
    virtual bool mayClose() { return true; }
    // Shows what a link leads to, if it is this pane's to show.
    virtual bool reveal(const Link&) { return false; }
    // Another pane has chosen this shader and instruction.
    virtual void markCode(size_t, std::optional<uint32_t>) {}

protected:
    virtual void present() {}
    // Catches up with setReport(). False when there is no report yet.
    bool refresh();

    // Ctrl+F then goes to that entry, from anywhere in the pane.
    void focusOnFind(QWidget* entry);
    void setOrigin(const QString& badge, const QString& text, Tone tone = Tone::Good);
    void setHardwareOrigin(const QString& what);
    void explainNoHardware(const std::string& reason);
    void explainNoState();
    // With a button that adds a run on the usual chip.
    void offerRun(Slot& slot, const QString& reason);

    Context& context_;
    Report report_;

private:
    Caption* origin_;
    Report next_;
    bool isSeen_ = false;
};

}  // namespace gpuscope::viewers
