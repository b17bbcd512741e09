// Links down to single bytes, files in and out, layouts, comparisons, and work that is slow or dies.
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QMimeData>
#include <QSettings>
#include <QTextDocumentFragment>
#include <QTimer>
#include <csignal>
#include <fstream>

#include "app/gui/start_page.h"
#include "tests/gui/user.h"
#include "tests/support/process.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/listing.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;

class Workflow : public User {
protected:
    std::string awkward(const std::vector<std::string>& chips, const char* moreCalls = "0") {
        return capture("awkward", chips, {buildPath("tests/gl-scenarios"), "awkward", moreCalls});
    }

    // The word of a caption or a row that follows another.
    static std::string wordAfter(const std::string& text, const QString& word) {
        return toQt(text).section(word, 1).simplified().section(' ', 0, 0).toStdString();
    }

    QImage pictureOf(const QString& canvas) const {
        const auto& picture = find<Canvas>(canvas)->picture();
        return picture->thumbnail(picture->size()).convertToFormat(QImage::Format_RGB32);
    }

    // Presses Cancel as soon as the next step has begun its work.
    void cancelNext() {
        auto* watch = new QTimer(root_);
        QObject::connect(watch, &QTimer::timeout, [this, watch] {
            auto* cancel = find<QAbstractButton>("Cancel the work in progress");
            if (!cancel->isVisible()) return;
            cancel->click();
            watch->stop();
        });
        watch->start(10);
    }
};

TEST_F(Workflow, LinksLeadToSingleBytesAndBack) {
    open({capture("mosaic", {"polaris10"})});
    auto* picture = find<Canvas>("Picture");
    click(picture, picture->rect().center() + QPoint(30, 20));
    const std::string place = caption("Texel place"), value = caption("Texel value");
    clickPart("Texel place", "0x");
    ASSERT_TRUE(isSeen("Bytes"));
    EXPECT_EQ(wordAfter(caption("Chosen byte"), "byte"), wordAfter(place, "+"));
    EXPECT_EQ(std::stoi(wordAfter(caption("Chosen byte"), "uchar")), std::stoi(wordAfter(place, "["), nullptr, 16));
    press("Alt+Left");
    clickTab("Texture");
    click(picture, picture->rect().center());
    press("Alt+Right");
    clickPart("Chosen byte", "texel");
    EXPECT_EQ(caption("Texel value"), value);

    clickRow("Fields", "Memory at");
    EXPECT_EQ(wordAfter(caption("Chosen byte"), "words"), wordAfter(rows("Fields"), "SQ_IMG_RSRC_WORD0 |"));
    clickRow("Constants", "90", 1);
    press("Right");
    QTest::keyClick(find("Constants"), Qt::Key_Down);
    press("Return");
    EXPECT_EQ(wordAfter(caption("Chosen byte"), "float"), "90");
    enter("Go to an offset or a GPU address", "0x7000000000");
    EXPECT_THAT(explanation("Bytes slot"), HasSubstr("Nothing is mapped at 0x7000000000"));

    clickTab("State");
    clickRow("State tree", "gloss");
    EXPECT_THAT(currentRow("Constants"), StartsWith("gloss | 90"));
    clickTab("Calls");
    enter("Find the next call that matches a regular expression", "BindTexture");
    click("List only the calls that match");
    EXPECT_THAT(lines("Call list"), MatchesRegex("(glBindTexture[^\n]*\n)+"));
    clickLine("Call list", "texture=1");
    EXPECT_TRUE(isSeen("Picture"));

    clickTab("Packets");
    enter("Find the next packet with a name, register, field or word", "CB_COLOR0_BASE");
    EXPECT_THAT(currentRow("Packet tree"), HasSubstr("CB_COLOR0_BASE="));
    enter("Submission", "2");
    EXPECT_THAT(rows("Packet tree"), HasSubstr("Submission 2,"));
    EXPECT_THAT(caption("Heading"), Not(StartsWith("Event 10 ")));
}

TEST_F(Workflow, ARunWithNoEventsIsBrowsedBySubmission) {
    const std::string path = folder_.path("live.gscope");
    ASSERT_EQ(gpuscope({"run", "--gpu", "hawaii", "-o", path, "--", buildPath("examples/matmul")}).status, 0);
    open({path});
    EXPECT_THAT(caption("Heading"), StartsWith("Submission 0"));
    for (int number = 0; number < 8 && rows("Packet tree").find("DISPATCH_DIRECT") == std::string::npos; ++number)
        enter("Submission", QString::number(number));
    // Mesa 25 submits the kernel between copies of its own.
    const auto* draws = find<QComboBox>("Hardware draw");
    if (draws->count() > 1) choose("Hardware draw", draws->itemText(draws->findText("of 8x8x1", Qt::MatchContains)));
    EXPECT_THAT(lines("ISA"), HasSubstr("s_barrier"));
    for (Pane* pane : window_->docks().panes()) window_->docks().raise(pane), settle();
    EXPECT_THAT(explanation("State"), HasSubstr("no event"));
}

TEST_F(Workflow, MarksNansAndChangesAndNeverReadsALabelAsMarkup) {
    open({awkward({"hawaii"})});
    EXPECT_THAT(caption("Picture caption"), StartsWith("Picture 2 NaN or infinite <img src=x>&lt; 16×16"));
    const QImage picture = pictureOf("Picture");
    EXPECT_EQ(picture.pixel(3, 2), qRgb(255, 220, 0));
    EXPECT_EQ(picture.pixel(9, 9), qRgb(255, 0, 0));
    EXPECT_EQ(picture.pixel(4, 2), qRgb(128, 128, 128));
    hover(find("Picture"), find<Canvas>("Picture")->toScreen(QRect(3, 2, 1, 1)).center().toPoint());
    EXPECT_THAT(caption("Texel value"), HasSubstr("R nan"));

    EXPECT_THAT(rows("Constants"),
                AllOf(HasSubstr("tint | 1 was 0.5\n"), HasSubstr("gain | 0.25\n"), HasSubstr("lift | 0 new\n")))
        << "though they moved";
    clickTab("State");
    EXPECT_THAT(rows("State tree"), AllOf(HasSubstr("tint float | 1 was 0.5"), HasSubstr("lift float | 0 new"),
                                          HasSubstr("| <img src=x>&lt;")));
    EXPECT_THAT(rows("Event tree"), HasSubstr("<h1>A & B</h1>"));

    size_t tips = 0;
    const auto check = [&](const QString& tip) {
        if (!tip.contains("src=x") && !tip.contains("h1")) return;
        ++tips;
        EXPECT_THAT(QTextDocumentFragment::fromHtml(tip).toPlainText().toStdString(),
                    AnyOf(HasSubstr("<img src=x>&lt;"), HasSubstr("<h1>A & B</h1>")));
    };
    for (Pane* pane : window_->docks().panes()) window_->docks().raise(pane), settle();
    for (const QWidget* widget : window_->findChildren<QWidget*>()) {
        check(widget->toolTip());
        if (const auto* label = qobject_cast<const QLabel*>(widget); label && !label->text().isEmpty()) {
            EXPECT_EQ(label->textFormat(), Qt::PlainText) << label->text().toStdString();
        }
        if (const auto* view = qobject_cast<const QAbstractItemView*>(widget); view && view->model()->rowCount())
            check(view->model()->index(0, 0).data(Qt::ToolTipRole).toString());
    }
    EXPECT_GE(tips, 3U);
}

TEST_F(Workflow, ExportsWhatTheCommandLineDoesAndFindsTheTilingOfIt) {
    const std::string path = capture("mosaic", {"juniper"});
    open({path});
    for (const std::string name : {"a.png", "a.exr", "a.dds"}) {
        answerDialog(toQt(folder_.path(name)));
        clickMenuOf("Save the picture or its memory", "The picture");
        ASSERT_EQ(gpuscope({"export", path, "10", "texture:1", "-o", folder_.path("cli-" + name)}).status, 0);
        EXPECT_TRUE(readFile(folder_.path(name)) == readFile(folder_.path("cli-" + name))) << name;
    }
    answerDialog(toQt(folder_.path("a.png")));
    QTimer again;
    QObject::connect(&again, &QTimer::timeout, [&] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (dialog && dialog->windowTitle().contains("never replaced"))
            again.stop(), answerDialog(toQt(folder_.path("vertices")));
    });
    again.start(10);
    clickTab("Buffer");
    choose("Which buffer", "vertices");
    click("Save the bytes");
    EXPECT_TRUE(readFile(folder_.path("a.png")) == readFile(folder_.path("cli-a.png")));
    EXPECT_EQ((readFile(folder_.path("vertices.raw")).size() + 15) / 16, find<Listing>("Bytes")->count());

    // As a driver would tile the test picture.
    open({.kind = app::FileKind::Surface, .options = "device=hawaii size=256x256 tile_index=14"});
    const QImage known = pictureOf("Picture");
    answerDialog(toQt(folder_.path("tiled.raw")));
    clickMenuOf("Save the picture or its memory", "Its memory");
    open({folder_.path("tiled.raw")});
    EXPECT_NE(pictureOf("Picture"), known);
    clickMenuOf("Find the tiling that a driver gave a known picture", "These bytes are of the test");
    EXPECT_THAT(caption("Layout"), HasSubstr("2D_TILED_THIN1"));
    EXPECT_EQ(pictureOf("Picture"), known);
}

TEST_F(Workflow, OpensFilesFromTheStartPageByDialogAndByDrop) {
    app::StartPage page;
    root_ = &page;
    page.show();
    // A copy of sixteen bytes on a DMA ring of GCN.
    answerDialog(toQt(folder_.write("copy.hex", "00000001 00000010 00000000 00001000 00000000 00002000 00000000\n")));
    click("Open a file…");
    turnToNewWindow();
    EXPECT_FALSE(page.isVisible());
    EXPECT_THAT(rows("Packet tree"), HasSubstr("dma ring"));
    choose("Ring", "graphics");
    EXPECT_THAT(rows("Packet tree"), HasSubstr("graphics ring"));

    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(toQt(folder_.write("words.txt", "c0001000 00000000\n")))});
    QDragEnterEvent entered({800, 400}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    QDropEvent dropped({800, 400}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    answerDialog({});
    for (QDropEvent* event : std::initializer_list<QDropEvent*>{&entered, &dropped})
        QApplication::sendEvent(window_->windowHandle(), event);
    EXPECT_EQ(dropped.dropAction(), Qt::CopyAction);
    turnToNewWindow();
    EXPECT_THAT(rows("Packet tree"), HasSubstr("0 NOP"));
    EXPECT_THAT(app::recentFiles(), ElementsAre(toQt(folder_.path("words.txt")), toQt(folder_.path("copy.hex"))));

    clickTab("Decode");
    choose("Decoder", "Machine code");
    choose("Chip of the words", "polaris10");
    enter("Words in hex", "bf810000");
    EXPECT_THAT(rows("Decoded fields"), HasSubstr("s_endpgm"));
    choose("Decoder", "Descriptors");
    enter("Words in hex", "01000000 00a00000 403fc0ff 90e00fac 001fe000 00000000 00000000 00000000");
    EXPECT_THAT(rows("Decoded fields"), HasSubstr("2D 256x256"));
}

TEST_F(Workflow, TheWorkbenchSavesAndLosesNobodysEdit) {
    const std::string path = folder_.write("k.cl", "kernel void k(global int* p) {\r\n}\r\n");
    open({path});
    clickTab("Workbench");
    const auto type = [&](const char* text) {
        click("Editor");
        press("Ctrl+Home");
        press("End");
        QTest::keyClicks(find("Editor"), text);
    };
    type(" *p = 77;");
    press("Ctrl+S");
    EXPECT_EQ(readFile(path), "kernel void k(global int* p) { *p = 77;\r\n}\r\n");
    clickTab("Shader");
    EXPECT_THAT(lines("ISA"), HasSubstr("0x4d")) << "the other panes follow the file";

    clickTab("Workbench");
    type(" // mine");
    folder_.write("k.cl", "theirs");
    press("Ctrl+S");
    EXPECT_EQ(readFile(path), "theirs");
    EXPECT_THAT(takeMessage(), HasSubstr("has changed since it was read"));
    answerDialog(toQt(folder_.path("mine")));
    press("Ctrl+Shift+S");
    EXPECT_THAT(readFile(folder_.path("mine.cl")), HasSubstr("77; // mine\r\n"));

    type("!");
    answerDialog({});
    EXPECT_TRUE(window_->close());
    EXPECT_THAT(readFile(folder_.path("mine.cl")), HasSubstr("mine!")) << "it asked, and Return saves";
}

TEST_F(Workflow, ADockIsDraggedElsewhereAndTheLayoutKeptByName) {
    open({awkward({})});
    auto* dock = find<QDockWidget>("Register usage dock");
    const QPoint from = dock->mapTo(root_, QPoint(40, 10)),
                 to = find("Texture")->mapTo(root_, find("Texture")->rect().center());
    const auto send = [&](QEvent::Type type, QPoint point) {
        QMouseEvent event(type, dock->mapFromGlobal(root_->mapToGlobal(point)), root_->mapToGlobal(point),
                          Qt::LeftButton, type == QEvent::MouseButtonRelease ? Qt::NoButton : Qt::LeftButton, {});
        QApplication::sendEvent(dock, &event);
        QApplication::processEvents();
    };
    QTest::mousePress(root_->windowHandle(), Qt::LeftButton, {}, from);
    for (int step = 1; step <= 10; ++step) send(QEvent::MouseMove, from + (to - from) * step / 10);
    send(QEvent::MouseButtonRelease, to);
    QTest::mouseRelease(root_->windowHandle(), Qt::LeftButton, {}, to);
    settle();
    const auto isBesideTexture = [&] {
        return window_->dockWidgetArea(dock) == Qt::TopDockWidgetArea && !dock->isFloating();
    };
    ASSERT_TRUE(isBesideTexture());

    answerDialog("mine & <yours>");
    clickMenu({"View", "Saved layouts", "Save this one"});
    press("Ctrl+1");
    EXPECT_FALSE(isBesideTexture());
    clickMenu({"View", "Saved layouts", "mine & <yours>"});
    EXPECT_TRUE(isBesideTexture());

    answerDialog("other");
    clickMenu({"View", "Saved layouts", "Save this one"});
    answerDialog({});
    clickMenu({"View", "Saved layouts", "Forget one"});
    EXPECT_EQ(QSettings().value("layouts").toMap().keys(), QStringList{"other"});
}

TEST_F(Workflow, DrawsEveryPixelOfADenseScreen) {
    const std::string png = folder_.path("dense.png");
    const Outcome outcome =
        gpuscope({"open", "--as", "surface", "--options", "size=1024x1024 mode=linear", "--screenshot", png},
                 {{"QT_SCALE_FACTOR=2"}});
    ASSERT_EQ(outcome.status, 0) << outcome;
    const QImage screen(toQt(png));
    ASSERT_EQ(screen.size(), QSize(3200, 1800));
    // The test picture changes with every pixel, which a picture that was drawn small and doubled would not.
    int changes = 0;
    for (int x = 700; x < 800; ++x) changes += screen.pixel(x, 500) != screen.pixel(x + 1, 500);
    EXPECT_GT(changes, 80);
}

TEST_F(Workflow, ComparesWithAnotherRunAndAnotherCaptureAndCopiesEveryTable) {
    const std::string other = awkward({"hawaii"});
    open({capture("mosaic", {"hawaii", "polaris10"})});
    clickTab("Compare");
    choose("Other run", "hawaii");
    EXPECT_THAT(rows("Differences"), HasSubstr("\nRegisters "));
    clickRow("Differences", "PA_SC_RASTER_CONFIG");
    EXPECT_THAT(currentRow("Register tree"), StartsWith("PA_SC_RASTER_CONFIG"));
    clickTab("Pictures");
    EXPECT_EQ(caption("Compared picture verdict"), "No pixel differs");
    click("Compare how the two lie in memory");
    EXPECT_THAT(caption("Compared picture verdict"), Not("No pixel differs")) << "the chips have other pipes";

    enter("Other event", "2");
    enter("Other file", toQt(other));
    clickTab("Differences");
    EXPECT_THAT(rows("Differences"), ContainsRegex("\ntint \\|  \\| 0.5"));
    choose("What to compare", "All events");
    EXPECT_THAT(rows("Differences"), HasSubstr("only in A | event 10 glDrawElements"));

    clickTab("Capture");
    click("Replay it, and compare all that the program read back");
    click("Look for what would stall or fault the GPU");
    EXPECT_THAT(rows("Summary"),
                AllOf(HasSubstr("\nVerified | "), HasSubstr("\nhawaii | 0 findings"), HasSubstr("23 events")));

    size_t copied = 0;
    for (Pane* pane : window_->docks().panes()) {
        if (pane->objectName() == "Workbench") continue;
        window_->docks().raise(pane);
        settle();
        for (QAbstractScrollArea* view : pane->findChildren<QAbstractScrollArea*>()) {
            const auto* tree = dynamic_cast<RowTree*>(view);
            const auto* listing = dynamic_cast<Listing*>(view);
            if (!view->isVisible() || !(tree ? tree->model()->rowCount() : listing && listing->count())) continue;
            QApplication::clipboard()->clear();
            QTest::keyClick(view, Qt::Key_A, Qt::ControlModifier);
            QTest::keyClick(view, Qt::Key_C, Qt::ControlModifier);
            settle();
            const auto wanted = tree ? std::ranges::count(rows(view->objectName()), '\n') : qsizetype(listing->count());
            EXPECT_GE(QApplication::clipboard()->text().count('\n'), wanted) << view->objectName().toStdString();
            ++copied;
        }
    }
    EXPECT_GE(copied, 14U);
}

TEST_F(Workflow, CancelStopsAQueryASearchAndACompiler) {
    open({awkward({}, "3000000")});
    clickTab("SQL");
    cancelNext();
    enter("Query", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n");
    EXPECT_THAT(explanation("Answer"), HasSubstr("nterrupted"));

    clickTab("Calls");
    QTest::keyClicks(find("Find the next call that matches a regular expression"), "noSuchCall");
    QTest::keyClick(find("Find the next call that matches a regular expression"), Qt::Key_Return);
    find<QAbstractButton>("Cancel the work in progress")->click();
    settle();
    EXPECT_EQ(caption("Calls origin"), "stopped the work was cancelled");

    // The preprocessor would take years over this.
    std::string endless = "#define M0 ;\n";
    for (int i = 1; i < 60; ++i) endless += fmt::format("#define M{} M{} M{}\n", i, i - 1, i - 1);
    open({.kind = app::FileKind::Workbench});
    find("Editor")->setProperty("plainText", toQt(endless + "M59"));
    cancelNext();
    click("Build now");
    EXPECT_EQ(explanation("Built"), "The work was cancelled");
}

TEST_F(Workflow, AWorkerThatDiesIsAMessageWithARetry) {
    open({capture("mosaic", {}), 8});
    // Each thread lists the processes that it started.
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream children(thread.path() / "children");
        for (int worker = 0; children >> worker;) kill(worker, SIGKILL);
    }
    clickTab("State");
    press("F3");
    EXPECT_THAT(explanation("State"), HasSubstr("failed"));
    clickRemedy("State");
    EXPECT_THAT(rows("State tree"), HasSubstr("gloss float | 24"));
}

TEST_F(Workflow, AsksForTheAssemblyOfAProgramThatRanOnNvidiasDriver) {
    const std::string path = awkward({});
    ASSERT_EQ(run({"sqlite3", path, "UPDATE runs SET device = 'NVIDIA H100'"}).status, 0);
    open({path});
    EXPECT_TRUE(find("Assembly column")->isVisible());
    EXPECT_THAT(explanation("Assembly column"), HasSubstr("gives out no assembly; NVIDIA's does"));
}

}  // namespace
}  // namespace gpuscope::test
