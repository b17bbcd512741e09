// The panes that debug a draw, on scenes of known outcome.
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QHeaderView>
#include <QListWidget>
#include <QSpinBox>

#include "tests/gui/user.h"
#include "viewers/draws/mesh_preview.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/code_editor.h"
#include "viewers/parts/listing.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::test {

using namespace viewers;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Draws : public User {
protected:
    std::string openScene(const std::string& scene, const std::string& argument, const char* layout,
                          std::optional<uint64_t> event = {}, const char* program = "tests/gl-scenarios") {
        const std::string path = capture(scene, {}, {buildPath(program), scene, argument});
        open({.path = path, .event = event});
        clickMenu({"View", layout});
        return path;
    }

    void clickHeader(const QString& tree, int column) {
        QHeaderView* header = find<RowTree>(tree)->header();
        click(header->viewport(), {header->sectionViewportPosition(column) + 20, 6});
    }

    // Selects the text in the editor, and types over it.
    void retype(const QString& text, const QString& with) {
        auto* editor = find<CodeEditor>("Edited source");
        click(editor->viewport(), {2, 2});
        editor->moveCursor(QTextCursor::Start);
        ASSERT_TRUE(editor->find(text));
        QTest::keyClicks(editor, with);
    }
};

TEST_F(Draws, TheMeshsTableAndPreviewSelectInEachOther) {
    openScene("sheet", "4", "Draw");
    EXPECT_THAT(rows("Vertices"), ContainsRegex("^0 \\| 0 \\| -1 +-1 +0 +1 "));
    auto* preview = find<MeshPreview>("Mesh preview");
    // Inside a triangle, and nearest to its second corner.
    const auto nearRow43 = [&] {
        return (*preview->placeOf(42) * 0.2 + *preview->placeOf(43) * 0.6 + *preview->placeOf(44) * 0.2).toPoint();
    };
    click(preview, nearRow43());
    EXPECT_THAT(currentRow("Vertices"), StartsWith("43 | 9 |"));
    EXPECT_EQ(caption("Mesh selection"), "Row 43 of primitive 14, with rows 42, 43, 44");

    clickRow("Vertices", "7");
    EXPECT_THAT(caption("Mesh selection"), StartsWith("Row 7 of primitive 2,"));
    EXPECT_EQ(preview->grab().toImage().pixelColor(preview->placeOf(7)->toPoint()), QColor(255, 130, 20));

    // At rest, the outputs are seen as the program saw them: this corner is at 2/3 of the way to the bottom left.
    choose("Before or after the shaders", "Outputs");
    const QPointF atRest = *preview->placeOf(0) - QRectF(preview->rect()).center();
    const double twoThirds = 0.92 * std::min(preview->width(), preview->height()) / 3;
    EXPECT_LT((atRest - QPointF(-twoThirds, twoThirds)).manhattanLength(), 1);
    const QPoint grabbed = preview->mapTo(root_, QPoint(20, 20));
    QTest::mousePress(root_->windowHandle(), Qt::LeftButton, {}, grabbed);
    QTest::mouseMove(root_->windowHandle(), grabbed + QPoint(60, 10));
    QTest::mouseRelease(root_->windowHandle(), Qt::LeftButton, {}, grabbed + QPoint(60, 10));
    settle();
    EXPECT_GT((*preview->placeOf(0) - QRectF(preview->rect()).center() - atRest).manhattanLength(), 10);
    click(preview, nearRow43());
    EXPECT_THAT(currentRow("Vertices"), StartsWith("43 |"));
    click(preview, {2, 2});
    EXPECT_EQ(currentRow("Vertices"), "");
}

TEST_F(Draws, APixelLeadsToItsHistoryAndAFragmentToItsPrimitive) {
    openScene("splits", "", "Draw");
    auto* picture = find<Canvas>("Picture");
    doubleClick(picture, picture->toScreen(QRect(16, 15, 1, 1)).center().toPoint());
    EXPECT_THAT(find<Pane>("History")->origin()->text().toStdString(), HasSubstr("pixel 16, 15 of renderbuffer:1"));
    EXPECT_THAT(rows("Pixel history"),
                HasSubstr("instance 1, primitive 2 | rejected: depth | #ffff00 | 1 6 0 1 z=0.405"));
    clickRow("Pixel history", "draw 2, instance 1, primitive 1");
    EXPECT_EQ(find<QSpinBox>("Draw")->value(), 2);
    EXPECT_EQ(find<QSpinBox>("Instance")->value(), 1);
    EXPECT_EQ(caption("Mesh selection"), "Row 3 of primitive 1, with rows 3, 4, 5");
    choose("Before or after the shaders", "Outputs");
    QSpinBox* instance = find<QSpinBox>("Instance");
    click(instance, {instance->width() - 6, instance->height() - 5});
    EXPECT_THAT(rows("Vertices"), ContainsRegex("\n3 \\|[^|]*\\| 0 +3 +2\n"));

    enter("The pixel to follow", "40, 1");
    EXPECT_THAT(explanation("History list"), HasSubstr("outside renderbuffer:1, which is 32x32"));
}

TEST_F(Draws, OverlaysAreDrawnOnTheTarget) {
    openScene("overlays", "legacy", "Draw", 25);
    auto* picture = find<Canvas>("Picture");
    const auto colourAt = [&](int x, int y) {
        return picture->grab().toImage().pixelColor(picture->toScreen(QRect(x, y, 1, 1)).center().toPoint());
    };
    choose("Overlay", "Depth test");
    EXPECT_THAT(caption("Overlay legend"), AllOf(HasSubstr("passes"), HasSubstr("160"), HasSubstr("240")));
    EXPECT_GT(colourAt(20, 12).green(), 190);
    EXPECT_LT(colourAt(10, 12).green(), 60);
    choose("Overlay", "Overdraw");
    EXPECT_THAT(caption("Overlay legend"), HasSubstr("17 or more"));
}

TEST_F(Draws, AnEditShowsItsErrorsThenItsPictureCodeAndRegisters) {
    const std::string path = openScene("editable", "", "Edit");
    const std::string recorded = readFile(path);
    auto* editor = find<CodeEditor>("Edited source");
    retype("part * dim);", "missing);");
    click("Replay with the edits (Ctrl+Return)");
    EXPECT_THAT(rows("Edit remarks"), StartsWith("fragment.frag:10:"));
    EXPECT_TRUE(editor->problems().contains(10));
    EXPECT_EQ(editor->currentLine(), 10);

    retype("missing);", "part); if (sin(gl_FragCoord.x / 8.0) < 0.0) discard;");
    press("Ctrl+Return");
    EXPECT_THAT(caption("Edited picture verdict"), StartsWith("Different in 224 pixels"));
    clickTab("Code");
    EXPECT_THAT(lines("Edited code B"), HasSubstr("v_sin_f32"));
    EXPECT_THAT(lines("Edited code A"), Not(HasSubstr("v_sin_f32")));
    choose("The chip to compare the code on", "juniper");
    EXPECT_THAT(lines("Edited code B"), HasSubstr("SIN"));
    clickTab("Changed registers");
    EXPECT_THAT(rows("Edited registers"), HasSubstr("DB_SHADER_CONTROL.KILL_ENABLE | 0 | 1"));

    // The edit outlasts the selection, but not Revert.
    press("Alt+Down");
    EXPECT_THAT(explanation("Edit"), HasSubstr("runs no GLSL"));
    press("Alt+Up");
    answerDialog(toQt(folder_.path("kept.frag")));
    click("Save this text to a new file");
    EXPECT_THAT(readFile(folder_.path("kept.frag")), HasSubstr("discard"));
    click("Put the recorded text back");
    click("Replay with the edits (Ctrl+Return)");
    EXPECT_THAT(explanation("Edit results"), HasSubstr("as they were recorded"));
    EXPECT_EQ(readFile(path), recorded);
}

TEST_F(Draws, AnEditedKernelsBufferIsListedBesideTheOld) {
    openScene("launches", "", "Edit", {}, "tests/cl-scenarios");
    retype("factor + 1", "factor + (get_global_id(0) != 2)");
    click("Replay with the edits (Ctrl+Return)");
    EXPECT_EQ(caption("Buffer verdict"), "Different in 1 of 256 ints");
    EXPECT_EQ(rows("Changed elements"), "2 | 0x8 | 5 | 4\n");
}

// It also gives the manual its pictures.
TEST_F(Draws, TheKnotIsFollowedAndEdited) {
    open({.path = capture("mosaic", {"polaris10"}), .event = 10});
    clickMenu({"View", "Draw"});
    clickRemedy("Timings");
    const auto* textures = find<QListWidget>("Textures");
    click(textures->viewport(),
          textures->visualItemRect(textures->findItems("colour target", Qt::MatchStartsWith).at(0)).center());
    choose("Overlay", "Overdraw");
    auto* picture = find<Canvas>("Picture");
    click(picture, picture->toScreen(QRect(320, 200, 1, 1)).center().toPoint());
    enter("The pixel to follow", "320, 200");
    clickRow("Pixel history", "primitive 7106");
    EXPECT_THAT(currentRow("Vertices"), StartsWith("21318 |"));
    shoot("gui-draw");

    applyTheme(Theme::Light);
    clickMenu({"View", "Edit"});
    retype("0.6 * shine", "0.0");
    press("Ctrl+Return");
    EXPECT_THAT(caption("Edited picture verdict"), StartsWith("Different in 12"));
    shoot("gui-edit");
    clickTab("Code");
    EXPECT_THAT(rows("Edited code figures"), ContainsRegex("\nVGPRs \\| [0-9]+ \\| [0-9]+"));
}

TEST_F(Draws, TimingsSortAndExport) {
    openScene("slowDraw", "", "Draw");
    clickRemedy("Timings");
    const std::string slowestFirst = rows("Event times");
    clickHeader("Event times", 0);
    EXPECT_THAT(rows("Event times"), ContainsRegex("^0 [^\n]*\n1 [^\n]*\n2 [^\n]*\n3 [^\n]*\n4 "));
    clickHeader("Event times", 0);
    EXPECT_THAT(rows("Event times"), StartsWith("4 |"));
    // Its shader does 20,000 times the work of the next one's.
    EXPECT_LT(("\n" + slowestFirst).find("\n3 |"), ("\n" + slowestFirst).find("\n4 |"));
    clickHeader("Event tree", 1);
    EXPECT_THAT(rows("Event tree"), ContainsRegex("^ *" + slowestFirst.substr(0, 1) + " [^\n]*\\| *[0-9.]+ .*s\n"));
    answerDialog(toQt(folder_.path("trace.json")));
    click("Export a trace for Perfetto");
    EXPECT_THAT(readFile(folder_.path("trace.json")), StartsWith("{\"traceEvents\":[\n{\"name\":\"glClear\""));
}

TEST_F(Draws, MessagesLeadToTheirCalls) {
    openScene("mistakes", "", "Draw");
    clickTab("Messages");
    EXPECT_THAT(rows("Call messages"),
                AllOf(HasSubstr("glEnable | GL_INVALID_ENUM"), HasSubstr("a marker"), HasSubstr("undeclared")));
    click("Leave out warnings and markers");
    EXPECT_THAT(rows("Call messages"), Not(HasSubstr("a marker")));
    clickRow("Call messages", "");
    const auto* calls = find<Listing>("Call list");
    EXPECT_THAT(calls->line(calls->current().value()).text.toStdString(), HasSubstr("glEnable(cap=0x1234"));
}

}  // namespace gpuscope::test
