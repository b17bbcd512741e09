// The window as a whole: opening, selection, links, history, bookmarks, and a replay that fails.
#include <QtTest/qtestkeyboard.h>

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>
#include <future>
#include <random>

#include "tests/gui/user.h"
#include "tests/support/process.h"
#include "viewers/events/event_pane.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;
using inspect::EventId;
using Gui = User;

TEST_F(Gui, OpensOnTheLastDrawWithFourPanesAndFollowsLinksThereAndBack) {
    open({capture("mosaic", {"polaris10"})});
    EXPECT_THAT(caption("Heading"), StartsWith("Event 10 glDrawElements("));
    for (const char* view : {"Event tree", "Textures", "Picture", "Memory order", "Descriptors", "Fields", "Constants",
                             "Stages", "NIR", "ISA", "Pressure"})
        EXPECT_TRUE(isSeen(view)) << view;
    EXPECT_THAT(rows("Constants"), HasSubstr("gloss | 90 was 24\n"));
    EXPECT_THAT(rows("Fields"), HasSubstr("WIDTH | 511"));
    EXPECT_EQ(caption("Uses"), "texture:1 6 reads 2 writes");

    clickRow("Constants", "camera[0]");
    EXPECT_THAT(markedLines("ISA"), ContainsRegex("s_buffer_load[^\n]*camera\\[0\\]"));
    clickTab("PS fragment");
    clickLine("ISA", "lampCount");
    EXPECT_EQ(currentRow("Constants"), "lampCount | 4");

    clickRow("Descriptors", "colour target");
    clickRow("Fields", "CB_COLOR0_INFO");
    ASSERT_TRUE(isSeen("Register tree"));
    EXPECT_THAT(currentRow("Register tree"), StartsWith("CB_COLOR0_INFO"));
    press("Return");
    clickRow("Event tree", "9 glDrawElements");
    clickTab("Descriptors and constants");
    EXPECT_THAT(rows("Constants"), HasSubstr("gloss | 24"));

    press("Alt+Left");
    EXPECT_THAT(currentRow("Event tree"), StartsWith("10 "));
    press("Alt+Right");
    EXPECT_THAT(caption("Heading"), StartsWith("Event 9 "));
    click("Heading");
    EXPECT_TRUE(isSeen("Call list"));
    click(find("Timeline"), {3, 9});
    EXPECT_THAT(caption("Heading"), StartsWith("Event 0 glTexImage2D("));
}

TEST_F(Gui, ShowsTargetsChannelsAndMemoryReadAsAnotherLayout) {
    open({capture("mosaic", {"hawaii"})});
    auto* picture = find<Canvas>("Picture");
    const QImage replayed = picture->picture()->thumbnail({512, 512});
    click("Read the memory as another format or tiling");
    enter("Read memory as", "tile_index=14");
    EXPECT_EQ(picture->picture()->thumbnail({512, 512}), replayed) << "that is the descriptor's own tiling";
    enter("Read memory as", "tile_index=8");
    EXPECT_NE(picture->picture()->thumbnail({512, 512}), replayed);
    enter("Read memory as", "tiles=8");
    EXPECT_FALSE(isSeen("Picture"));

    clickRow("Descriptors", "window:color", 1);
    ASSERT_EQ(picture->picture()->size(), QSize(640, 480));
    const QImage after = picture->picture()->thumbnail({640, 480});
    click("Show it as it was before the event");
    const QImage before = picture->picture()->thumbnail({640, 480});
    EXPECT_NE(before.pixel(320, 70), after.pixel(320, 70)) << "the top of the knot";
    EXPECT_EQ(before.pixel(320, 440), after.pixel(320, 440)) << "the floor";
    choose("Overlay", "This draw");
    EXPECT_THAT(caption("Overlay legend"), HasSubstr(" pixels"));
    EXPECT_NE(picture->picture()->thumbnail({640, 480}).pixel(320, 70), before.pixel(320, 70));
    choose("Overlay", "No overlay");
    click("Green");
    click("Blue");
    EXPECT_TRUE(picture->picture()->thumbnail({640, 480}).allGray());

    const int grey = qGray(picture->picture()->thumbnail({640, 480}).pixel(320, 100));
    QMenu* range = find<QToolButton>("Range and histogram")->menu();
    range->popup({});
    root_ = range;
    enter("White", "2");
    range->close();
    root_ = window_.get();
    EXPECT_NEAR(qGray(picture->picture()->thumbnail({640, 480}).pixel(320, 100)), grey / 2.0, 1);
    EXPECT_GT(grey, 20);
}

TEST_F(Gui, AnEmptyPaneSaysWhyAndAddsTheRunThatItLacks) {
    open({capture("mosaic", {})});
    EXPECT_TRUE(isSeen("Picture"));
    EXPECT_TRUE(isSeen("Source"));
    auto* usage = find<Slot>("Register usage");
    EXPECT_THAT(usage->explanation().toStdString(), HasSubstr("no run on a Radeon"));
    clickRemedy("Register usage");
    EXPECT_THAT(lines("ISA"), HasSubstr("image_sample"));
    choose("Chip", "Replay on rv770");
    EXPECT_THAT(lines("ISA"), HasSubstr("SAMPLE"));
    clickRow("Event tree", "11 eglSwapBuffers");
    clickRemedy("Memory slot");
    EXPECT_THAT(caption("Heading"), StartsWith("Event 13 glDrawArrays")) << "a swap has no descriptor for its picture";
    EXPECT_TRUE(isSeen("Memory order"));
    press("Alt+Left, Alt+Left");
    choose("Chip", "polaris10");
    EXPECT_THAT(lines("ISA"), HasSubstr("image_sample"));
}

TEST_F(Gui, AReplayThatFailsLeavesTheHardwaresSideAndCanBeTriedAgain) {
    const std::string path = capture("mosaic", {"polaris10"});
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", folder_.path("no-driver.json").c_str(), 1);
    open({path});
    unsetenv("__EGL_VENDOR_LIBRARY_FILENAMES");
    EXPECT_THAT(lines("ISA"), HasSubstr("image_sample"));
    EXPECT_THAT(rows("Constants"), Not(HasSubstr("gloss")));
    clickTab("State");
    EXPECT_THAT(find<Slot>("State")->explanation().toStdString(), HasSubstr("failed"));
    clickRemedy("State");
    EXPECT_THAT(rows("State tree"), HasSubstr("gloss float | 90"));
}

TEST_F(Gui, FiltersSearchesAndKeepsNotesInTheCapture) {
    const std::string path = capture("mosaic", {});
    open({path});
    enter("Filter events", "KNOT draw");
    EXPECT_THAT(rows("Event tree"), AllOf(HasSubstr("\n10 gl"), HasSubstr("\n15 gl"), Not(HasSubstr("\n9 gl"))));
    clickRow("Event tree", "15 ");
    press("Ctrl+C");
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), MatchesRegex("15 glDrawElements [0-9]+\n"));
    press("Ctrl+B");
    find<EventPane>("Events")->setNote(EventId{3}, "<b>odd</b>");
    window_->waitUntilDrawn();

    open({path});
    click("Only bookmarks");
    EXPECT_THAT(rows("Event tree"),
                AllOf(HasSubstr("★ 3 glBufferData <b>odd</b>"), HasSubstr("★ 15 "), Not(HasSubstr("10 gl"))));
    const QAbstractItemModel* model = find<RowTree>("Event tree")->model();
    const QModelIndex noted = model->index(0, 0, model->index(0, 0, model->index(0, 0)));
    EXPECT_THAT(noted.data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("&lt;b&gt;odd"));

    clickTab("Calls");
    enter("Find the next call that matches a regular expression", "ReadPix");
    press("Tab, Tab");
    press("Return");
    EXPECT_THAT(caption("Heading"), StartsWith("Event 21 glReadPixels"));
    clickTab("SQL");
    enter("Query", "SELECT event, note FROM event_notes");
    clickRow("Result", "3");
    EXPECT_THAT(caption("Heading"), StartsWith("Event 3 "));
}

// GPUSCOPE_TEST_CAPTURE names another capture to wander in, for longer. A replay on a chip may be added to it.
TEST_F(Gui, WithstandsClicksAtRandom) {
    const char* other = getenv("GPUSCOPE_TEST_CAPTURE");
    open({other ? other : capture("mosaic", {"cayman"})});
    std::mt19937 random(11);
    for (int step = 0; step < (other ? 400 : 80); ++step) {
        std::vector<QWidget*> targets{find("Timeline")};
        for (QWidget* widget : window_->findChildren<QWidget*>()) {
            const auto* button = qobject_cast<QAbstractButton*>(widget);
            const bool takesClicks = dynamic_cast<Canvas*>(widget) || qobject_cast<QAbstractScrollArea*>(widget) ||
                                     qobject_cast<QTabBar*>(widget) || (button && button->isCheckable()) ||
                                     (qobject_cast<QComboBox*>(widget) && widget != find("Chip"));
            if (takesClicks && widget->window() == root_ && !widget->visibleRegion().isEmpty())
                targets.push_back(widget);
        }
        QWidget* target = targets[random() % targets.size()];
        const QPoint point(int(random() % unsigned(target->width())), int(random() % unsigned(target->height())));
        if (auto* choice = qobject_cast<QComboBox*>(target)) {
            QTest::keyClick(choice, random() % 3 ? Qt::Key_Down : Qt::Key_Up);
            window_->waitUntilDrawn();
        } else {
            hover(target, point);
            click(target, point);
        }
        ASSERT_EQ(window_->failure(), "") << "at step " << step;
    }
}

TEST_F(Gui, OpenWritesAScreenshotOrNamesWhatIsWrong) {
    const std::string path = capture("mosaic", {}), png = folder_.path("a.png"), text = folder_.write("a.txt", "mine");
    const std::vector<std::pair<std::vector<std::string>, std::string>> refusals{
        {{folder_.path("missing.gscope")}, "missing.gscope"},
        {{text}, "capture"},
        {{path, "--event", "23"}, "0 to 22"},
        {{path, "--gpu", "voodoo"}, "voodoo"},
        {{path, "--gpu", "hawaii"}, "no run on hawaii"},
        {{path, "--pane", "none"}, "texture"},
    };
    for (auto [arguments, cause] : refusals) {
        arguments.insert(arguments.begin(), {"open", "--screenshot", png});
        const Outcome outcome = gpuscope(arguments);
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_FALSE(std::filesystem::exists(png));
    }
    EXPECT_EQ(gpuscope({"open", path, "--screenshot", text}).status, 2);
    EXPECT_EQ(readFile(text), "mine");
    const RunOptions noDisplay{{"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="}};
    EXPECT_THAT(gpuscope({"open", path}, noDisplay).err, HasSubstr("no display"));

    const Outcome outcome = gpuscope({"open", path, "--event", "9", "--screenshot", png}, noDisplay);
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(QImage(toQt(png)).size(), QSize(1600, 900));
}

TEST_F(Gui, LayoutsAreChosenByKeyAndKeptForTheNextWindow) {
    const std::string path = capture("mosaic", {"navi21"});
    open({path});
    press("Ctrl+2");
    EXPECT_FALSE(isSeen("ISA"));
    EXPECT_GT(find("Picture")->height(), 600);
    press("Ctrl+3");
    EXPECT_GT(find("ISA")->height(), 400);
    press("Ctrl+1");
    EXPECT_TRUE(isSeen("Picture") && isSeen("Fields") && isSeen("ISA") && isSeen("Pressure"));
    window_->rememberLayout();
    press("Ctrl+4");
    window_->close();

    open({path});
    EXPECT_FALSE(isSeen("Packet tree"));
    window_->rememberLayout();
    press("F3");
    EXPECT_TRUE(isSeen("Packet tree"));
    EXPECT_THAT(currentRow("Packet tree"), HasSubstr("draw of 3 vertices"));

    press("Ctrl+1");
    click("Enlarge Texture, or put it back (F11)");
    EXPECT_GT(find("Texture")->width(), window_->width() - 10);
    clickPart("Layout", "64KB");
    EXPECT_TRUE(isSeen("Fields") && isSeen("Picture")) << "a link brings the others back";
}

TEST_F(Gui, ANewerRequestReplacesAStaleOne) {
    Background thread;
    std::promise<void> started;
    std::vector<std::string> seen;
    const auto note = [&](const std::string& what) { seen.push_back(what); };
    const auto answer = [&](const char* what) {
        return [&, what]() -> Background::Delivery { return [&, what] { note(what); }; };
    };
    const auto endless = [&] {
        for (started.set_value(); thread.keepsGoing();) std::this_thread::yield();
        return answer("running")();
    };
    thread.request(&seen, endless, note);
    started.get_future().wait();
    thread.request(&started, answer("waiting"), note);
    thread.request(&started, []() -> Background::Delivery { throw std::runtime_error("failed"); }, note);
    thread.request(&seen, answer("newest"), note);
    while (!thread.isIdle()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    EXPECT_THAT(seen, ElementsAre("failed", "newest"));
}

TEST_F(Gui, MarksWhatALaunchChangedAndCutsItOut) {
    open({capture("matmul", {})});
    choose("Which buffer", "argument product");
    choose("After or before the event", "Changes");
    EXPECT_THAT(caption("Chosen byte"), HasSubstr("was "));
    clickTab("Capture");
    answerDialog(toQt(folder_.path("launch")));
    click("Make a reproducer of the selected kernel launch");
    EXPECT_THAT(readFile(folder_.path("launch.c")), HasSubstr("clEnqueueNDRangeKernel"));

    open({sourcePath("examples/shaders/indexing.frag")});
    clickTab("Compare");
    choose("Other run", "juniper");
    EXPECT_THAT(lines("Compared A"), HasSubstr("s_endpgm"));
    EXPECT_THAT(lines("Compared B"), HasSubstr("EXPORT"));
}

TEST_F(Gui, AnyRowOfAVeryLongListIsReachedByMakingFew) {
    size_t made = 0;
    RowTree tree("long", {{}}, {});
    tree.setRows({5'000'001, [&](size_t index) { return ++made, Row{{{QString::number(index)}}}; }});
    for (size_t index : {0, 999, 1000, 1'234'567, 5'000'000}) {
        tree.reveal({index});
        EXPECT_EQ(tree.currentIndex().data().toULongLong(), index);
    }
    EXPECT_LT(made, 20'000U);
}

TEST(EventTree, PutsEveryEventUnderItsFrameAndGroups) {
    using inspect::Outline;
    std::mt19937 random(7);
    Outline outline{.functions = {"glClear", "glDrawArrays"}};
    for (uint32_t group = 0; group < 30; ++group)
        outline.groups.push_back(
            {"group", group == 0 || random() % 4 == 0 ? Outline::kNone : uint32_t(random() % group)});
    for (uint32_t id = 0, frame = 0, group = 0; id < 2000; ++id, frame += random() % 40 == 0) {
        if (random() % 3 == 0) group = random() % 5 ? uint32_t(random() % 30) : Outline::kNone;
        outline.events.push_back({id, frame, group, uint16_t(random() % 2)});
    }
    const inspect::EventTree tree = buildTree(outline, {}, {"drawarrays"});
    for (uint32_t id = 0; id < outline.events.size(); ++id) {
        const Outline::Entry& entry = outline.events[id];
        const std::vector<size_t> path = tree.pathTo(EventId{id});
        ASSERT_EQ(path.empty(), entry.function == 0);
        if (path.empty()) continue;
        const auto* branch = &tree.branches[tree.branches[0].items[path[0]].index];
        EXPECT_EQ(outline.events[branch->firstEvent].frame, entry.frame);
        for (size_t depth = 1; depth + 1 < path.size(); ++depth) {
            const auto* inner = &tree.branches[branch->items[path[depth]].index];
            EXPECT_EQ(outline.groups[inner->group].parent, std::exchange(branch, inner)->group);
        }
        EXPECT_EQ(branch->group, entry.group);
        EXPECT_EQ(branch->items[path.back()].index, id);
    }
}

}  // namespace
}  // namespace gpuscope::test
