// The dialogs: capturing a program, adding a run, saving frames, help, and a picture of the user's own.
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QScopedValueRollback>
#include <random>

#include "app/gui/launch_dialog.h"
#include "inspect/session/summary.h"
#include "tests/gui/user.h"
#include "tests/support/process.h"
#include "viewers/parts/canvas.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;
using Dialogs = User;

void waitUntil(const std::function<bool()>& holds) {
    while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

class Launching : public User {
protected:
    Launching() {
        root_ = &dialog_;
        dialog_.show();
    }

    void start(const std::string& program, const char* arguments = "") {
        find("Program")->setProperty("text", toQt(program));
        find("Arguments")->setProperty("text", arguments);
        find("Folder")->setProperty("text", toQt(folder_.path()));
        click("Start");
    }
    void waitForEnd() {
        waitUntil([&] { return find("Start")->isEnabled(); });
        settle();
    }
    void tick(const QString& box) { click(find(box), {8, find(box)->height() / 2}); }
    std::string output() const { return find<QPlainTextEdit>("Command output")->toPlainText().toStdString(); }
    inspect::Summary captured() const { return summarise(inspect::Session(dialog_.capturePath().toStdString())); }

    app::LaunchDialog dialog_{nullptr};
};

TEST_F(Launching, StopKeepsWhatWasRecordedAndTheNextCaptureGetsAnotherName) {
    tick("polaris10");
    start(buildPath("examples/mosaic"), "1000000");
    EXPECT_FALSE(find("Where it runs")->isEnabled());
    waitUntil([&] { return std::filesystem::exists(dialog_.capturePath().toStdString()); });
    click("Stop");
    waitForEnd();
    EXPECT_TRUE(dialog_.isVisible());

    start(buildPath("examples/mosaic"), "1");
    waitForEnd();
    EXPECT_EQ(dialog_.result(), QDialog::Accepted);
    EXPECT_EQ(dialog_.capturePath().toStdString(), folder_.path("mosaic-2.gscope"));
    EXPECT_EQ(captured().events, 13U);
    EXPECT_EQ(captured().runs.size(), 1U);
}

TEST_F(Launching, KeepsSomeFramesAndDrawsTheOverlay) {
    tick("polaris10");
    tick("Overlay");
    const auto startShell = [&](const char* frames) {
        find("Frames")->setProperty("text", frames);
        start("sh", formatted("-c \"env | grep -i overlay; exec {} 4\"", buildPath("examples/mosaic")).toUtf8());
        waitForEnd();
    };
    startShell("-2");
    EXPECT_THAT(output(), HasSubstr("'-2' is no range of frames"));
    EXPECT_TRUE(dialog_.isVisible());
    startShell("1-2");
    EXPECT_THAT(output(), HasSubstr("libgpuscope-overlay.so"));
    EXPECT_EQ(captured().frames, 2U);
}

TEST_F(Launching, RunsOnOneChipItselfAndChecks) {
    tick("pitcairn");
    choose("Where it runs", "on one chip itself, with its kernels and packets checked");
    EXPECT_FALSE(find<QCheckBox>("polaris10")->isChecked());
    tick("hawaii");
    EXPECT_FALSE(find<QCheckBox>("pitcairn")->isChecked());
    EXPECT_FALSE(find("Frames")->isEnabled());
    start(buildPath("examples/matmul"));
    waitForEnd();
    EXPECT_THAT(output(), AllOf(HasSubstr("checksum"), HasSubstr("hawaii")));
    EXPECT_TRUE(isSeen("Open the capture")) << "the findings stay in sight";
    EXPECT_EQ(captured().calls, 0U);

    choose("Where it runs", "on one chip itself, which executes");
    start(buildPath("examples/matmul"));
    waitForEnd();
    EXPECT_EQ(dialog_.result(), QDialog::Accepted);
    EXPECT_EQ(captured().runs.at(0).chip, "hawaii");
    open({dialog_.capturePath().toStdString()});
    EXPECT_THAT(lines("ISA"), HasSubstr("s_barrier"));
}

TEST_F(Dialogs, AddARunThatStopsEarlyAndSaveFrames) {
    open({capture("mosaic", {}), 9});
    clickTab("Capture");
    inNextDialog([&] {
        choose("Chip of the run", "cayman");
        click(find("Stop early"), {8, 8});
        press("Return");
    });
    click("Replay on another chip, or with another Mesa");
    EXPECT_EQ(find<QComboBox>("Chip")->currentText(), "cayman");
    EXPECT_THAT(rows("Summary"), HasSubstr("\ncayman | "));
    EXPECT_THAT(rows("Constants"), HasSubstr("gloss | 24"));
    press("F3");
    EXPECT_THAT(explanation("Descriptors and constants"), HasSubstr("ended early"));

    const auto saveFrames = [&](const char* range, const char* name) {
        inNextDialog([&] {
            root_->focusWidget()->setProperty("text", range);
            static_cast<QDialog*>(root_)->accept();
            const QScopedValueRollback<QWidget*> inWindow(root_, window_.get());
            if (name) answerDialog(toQt(folder_.path(name)));
        });
        click("Make a small capture of some frames");
    };
    saveFrames("2-1", nullptr);
    EXPECT_THAT(takeMessage(), HasSubstr("no range of frames"));
    saveFrames("7", "late");
    EXPECT_THAT(rows("Summary"), StartsWith("Frames not saved | "));
    EXPECT_FALSE(std::filesystem::exists(folder_.path("late.gscope")));
    saveFrames("1", "second");
    EXPECT_THAT(rows("Summary"), StartsWith("Frames saved | " + folder_.path("second.gscope")));
    open({folder_.path("second.gscope")});
    EXPECT_THAT(caption("Heading"), HasSubstr("glDrawElements"));
}

TEST_F(Dialogs, HelpShowsWhatTheCommandsPrint) {
    open({.kind = app::FileKind::Surface});
    for (const auto& [item, command] : {std::pair("The chips", std::vector<std::string>{"chips", "--all"}),
                                        {"The plugins", {"plugins"}},
                                        {"Version", {"--version"}}}) {
        clickMenu({"Help", item});
        const std::unique_ptr<QDialog> dialog(window_->findChild<QDialog*>());
        waitUntil([&] { return dialog->findChild<QProcess*>()->state() == QProcess::NotRunning; });
        EXPECT_EQ(find<QPlainTextEdit>("Command output")->toPlainText().toStdString(), gpuscope(command).out);
    }
}

// Its size is not the one that the GUI guesses from the number of bytes.
TEST_F(Dialogs, FindsTheTilingOfTheUsersOwnPicture) {
    QImage own(320, 200, QImage::Format_RGB32);
    std::mt19937 random(3);
    for (int y = 0; y < own.height(); ++y)
        for (int x = 0; x < own.width(); ++x) own.setPixel(x, y, uint32_t(random()) | 0xff000000);
    const std::string picture = folder_.path("own.png"), tiled = folder_.path("tiled.raw");
    ASSERT_TRUE(own.save(toQt(picture)));
    open({.path = picture, .options = "device=hawaii tile_index=14"});
    answerDialog(toQt(tiled));
    clickMenuOf("Save the picture or its memory", "Its memory");

    open({tiled});
    answerDialog(toQt(picture));
    clickMenuOf("Find the tiling that a driver gave a known picture", "These bytes are of a picture of mine");
    EXPECT_EQ(takeMessage(), "");
    EXPECT_EQ(find<Canvas>("Picture")->picture()->thumbnail(own.size()).convertToFormat(own.format()), own);
}

}  // namespace
}  // namespace gpuscope::test
