// The debugger's panes, worked with the mouse and the keyboard on the example that multiplies matrices.
#include <QLineEdit>

#include "inspect/runs/mesa_files.h"
#include "tests/gui/user.h"
#include "viewers/debug/value_grid.h"
#include "viewers/parts/listing.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;

class Debugging : public User {
protected:
    void SetUp() override {
        if (inspect::usesRusticl()) GTEST_SKIP() << "rusticl gives kernels no line table";
    }

    std::string status() const { return caption("Debugger status"); }
    std::string item() const { return find<QLineEdit>("Work-item")->text().toStdString(); }

    void clickCell(const QString& name, QPoint cell) {
        auto* grid = find<ValueGrid>(name);
        click(grid->viewport(), grid->boxOf(cell).center());
    }

    void clickMargin(const QString& name, size_t line) {
        auto* listing = find<Listing>(name);
        click(listing->viewport(), {4, listing->pointOf(line, 0).y()});
    }

    // With a star after each value that is marked as changed.
    std::string row(const QString& name, int number, int columns) const {
        QStringList texts;
        for (int column = 0; column < columns; ++column) {
            const GridCell cell = find<ValueGrid>(name)->cellAt({column, number});
            texts += cell.text + (cell.hasChanged ? "*" : "");
        }
        return texts.join(' ').toStdString();
    }
};

TEST_F(Debugging, StepsBothWaysStopsAtBreakpointsAndProfiles) {
    open({capture("matmul", {}), 0});
    clickMenu({"View", "Debugger"});
    enter("Work-item", "13,2");
    EXPECT_THAT(status(), HasSubstr("wave 0, lane 21"));
    const QString firstFormat = find("Format of the registers")->property("currentText").toString();
    choose("Format of the registers", "int");
    EXPECT_EQ(row("VGPRs", 2, 10), "0 1 2 3 4 5 6 7 0 1") << "v0 starts as the local id";

    clickMargin("Debugged source", 14 - 1);
    click("Continue");
    EXPECT_THAT(status(), AllOf(HasSubstr("Breakpoint 1"), HasSubstr("line 14")));
    choose("Format of the memory", "float");
    EXPECT_EQ(row("Memory values", 0, 2), "-3* -2*") << "the first row of a, staged in LDS";
    const std::string atBreakpoint = status().substr(status().find("matmul+"));
    press("F7");
    press("F6");
    EXPECT_THAT(status(), HasSubstr("line 16"));
    click("Step back a line");
    click("Step back a line");
    EXPECT_THAT(status(), EndsWith(atBreakpoint));

    clickCell("VGPRs", {19, -1});
    EXPECT_EQ(item(), "11,2,0");
    enter("Expression or location", "a[gid.y * side + 1] * scale");
    EXPECT_THAT(rows("Watched"), HasSubstr("a[gid.y * side + 1] * scale | 0"));
    clickRow("Watched", "1 breakpoint");
    enter("Condition of the breakpoint", "gid.x == 40 && gid.y == 9");
    press("F10");
    EXPECT_EQ(item(), "40,9,0");
    click("Remove the chosen row");

    choose("Measured profile", "Profile the launch");
    EXPECT_THAT(caption("Debugger legend"), HasSubstr("bank conflicts"));
    choose("Format of the registers", firstFormat);
    shoot("gui-debugger");
    enter("Expression or location", "nonsense");
    EXPECT_THAT(status(), HasSubstr("no register, argument or buffer 'nonsense'"));
    choose("What to add", "Watch writes");
    enter("Expression or location", "product[70]");
    click("Continue");
    EXPECT_THAT(status(), HasSubstr("work-item 6,1,0 wrote product[70]"));
    click("Continue");
    EXPECT_THAT(status(), HasSubstr("The launch has ended"));

    enter("Go to an element", "product[200]");
    click("Go to the instruction that wrote the value");
    EXPECT_EQ(item(), "8,3,0");

    clickRow("Event tree", "1 cl");
    EXPECT_THAT(explanation("Debugger"), HasSubstr("Select an OpenCL launch"));
}

TEST_F(Debugging, AByteOfTheBufferLeadsToTheInstructionThatWroteIt) {
    open({capture("matmul", {"hawaii"}), 0});
    choose("Which buffer", "argument product");
    enter("Go to an offset or a GPU address", "0x316");
    clickPart("Chosen byte", "who wrote it?");
    EXPECT_TRUE(isSeen("VGPRs"));
    EXPECT_EQ(item(), "5,3,0");
    EXPECT_THAT(status(), AllOf(HasSubstr("wrote product[197]+2"), HasSubstr("line 19")));
    choose("Format of the memory", "float");
    auto* memory = find<ValueGrid>("Memory values");
    ASSERT_TRUE(memory->current());
    EXPECT_EQ(memory->cellAt(*memory->current()).text, "0");
    press("F6");
    EXPECT_EQ(memory->cellAt(*memory->current()).text, "0.5");
    EXPECT_TRUE(memory->cellAt(*memory->current()).hasChanged);

    choose("Chip to debug on", "vega10");
    EXPECT_THAT(lines("Debugged code"), HasSubstr("global_store_dword"));
}

}  // namespace
}  // namespace gpuscope::test
