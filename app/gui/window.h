// The window of one file. It holds the selection, which drives every pane, and the history of where it has been.
#pragma once

#include "app/gui/docks.h"
#include "app/gui/opening.h"
#include "inspect/explore/outline.h"

namespace gpuscope::inspect {
struct FileQuestion;
struct ReplayOptions;
}  // namespace gpuscope::inspect

namespace gpuscope::viewers {
class EventPane;
class Timeline;
}  // namespace gpuscope::viewers

namespace gpuscope::app {

class FileOptions;
class ProgressStrip;

class Window : public QMainWindow {
public:
    // `opening` must be checked().
    explicit Window(Opening opening);
    ~Window() override;

    Docks& docks() { return docks_; }
    // Takes the layout that the last such window had, and keeps this one's for the next.
    void rememberLayout();

    // Handles events until no work is left and all is drawn.
    void waitUntilDrawn();
    // Why the file or the selection could not be shown at all; empty when it was.
    const std::string& failure() const { return failure_; }

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Place {
        inspect::EventId event{};
        std::string run;
        std::optional<uint32_t> draw;
        std::optional<uint64_t> submission;  // In place of the event.
        std::string options;                 // Of a file that is no capture.
        std::optional<viewers::Link> link;   // What was followed to get here, within the event.

        bool operator==(const Place&) const = default;
    };

    // In menus.cpp.
    void makeMenus(QMenuBar* bar);
    void makeGoMenu(QMenu* menu);
    void makeViewMenu(QMenu* menu);
    void listLayouts(QMenu* menu);

    // In tool_bar.cpp.
    void makeToolBar();
    void showHeading();
    void showRuns();
    void showChosenRun();
    void listDraws();

    void makeStatusBar();
    void showProgress();

    void openCapture();
    void addBriefs();
    void catchUpWithFile();
    void forgetAnswers();
    void addRun(const inspect::ReplayOptions& options);
    void follow(const viewers::Link& link);
    void followToSubmission(const viewers::Link& link);
    void go(Place place);
    void step(int places);
    void arrive();
    void load();
    inspect::FileQuestion fileQuestion() const;
    void present(const viewers::Report& report);
    void fail(const std::string& reason);
    void revealLink();
    Place here() const { return history_.empty() ? Place{} : history_[position_]; }

    const Opening opening_;
    viewers::Context context_;
    // Not the pictures' thread, so that the other panes do not wait for the draws to be replayed.
    viewers::CaptureThread& reports_ = context_.addThread("Replaying", viewers::Needs::OnlyState);
    Docks docks_{*this};
    viewers::EventPane* events_ = nullptr;  // These two are null unless the file is a capture.
    viewers::Timeline* timeline_ = nullptr;
    QAction *back_ = nullptr, *forward_ = nullptr, *drawsAction_ = nullptr;
    QComboBox *runs_ = nullptr, *draws_ = nullptr;
    viewers::Caption* heading_ = nullptr;
    FileOptions* options_ = nullptr;  // Null for a capture.
    ProgressStrip* progress_ = nullptr;

    std::vector<inspect::ListedRun> listedRuns_;
    std::vector<Place> history_;
    size_t position_ = 0;
    std::optional<Place> requested_;  // With no link.
    viewers::Report report_;
    bool isLoading_ = false;
    std::string failure_;
    bool remembersLayout_ = false;
};

}  // namespace gpuscope::app
