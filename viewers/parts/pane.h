// The frame of every view: a line on where its data came from, and either the view or the reason why it is empty.
#pragma once

#include <span>

#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

class QLabel;
class QPushButton;
class QStackedLayout;
class QTimer;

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
    // The content is out of date. It stays for a moment, so that a quick answer does not flicker.
    void awaitContent();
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
    QTimer* patience_;
};

class Pane : public Slot {
public:
    Pane(Context& context, const QString& title);

    // The dock shows this as its title bar.
    Caption* origin() const { return origin_; }

    // The work is put off until the pane is seen, or is asked to reveal or mark something.
    void setReport(Report report) { next_ = std::move(report); }
    // True also catches up with setReport().
    void setSeen(bool isSeen);
    bool isSeen() const { return isSeen_; }
    // There is no report to be had. A pane that does without one ignores this.
    virtual void showNothing(const QString& reason);
    // The capture's runs may be others now.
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
    // Asks for a new file as askForNewFile() does, and has `write` fill it on another thread.
    void exportFile(const QString& suggested, const QString& kinds, std::function<void(const std::string& path)> write);
    // `keeper` owns the bytes.
    void exportBytes(const QString& suggested, const QString& kinds, std::span<const std::byte> bytes,
                     std::shared_ptr<const void> keeper);

    Context& context_;
    Report report_;

private:
    Caption* origin_;
    Report next_;
    bool isSeen_ = false;
    std::list<char> exports_;  // Each one's address is a topic, so that no export replaces another.
};

}  // namespace gpuscope::viewers
