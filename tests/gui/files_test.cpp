// Captures that are read-only, oddly named, damaged, or open in another process too.
#include <sys/stat.h>
#include <unistd.h>

#include <QComboBox>
#include <future>

#include "tests/gui/user.h"
#include "tests/support/process.h"
#include "viewers/parts/canvas.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;

class Files : public User {
protected:
    QStringList listedRuns() const {
        const auto* choice = find<QComboBox>("Chip");
        QStringList texts;
        for (int row = 0; !choice->itemText(row).isEmpty(); ++row) texts += choice->itemText(row);
        return texts;
    }
};

TEST_F(Files, AReadOnlyCaptureWithSpacesAndAccentsLooksLikeAnyOther) {
    const std::string plain = capture("mosaic", {"hawaii"}), folder = folder_.path("mes données");
    std::filesystem::create_directory(folder);
    const auto shoot = [&](const std::string& path, const std::string& png) {
        std::vector<std::string> command{buildPath("bin/gpuscope"), "open", path, "--screenshot", folder_.path(png)};
        // Root ignores the modes of files, unless it lacks this right.
        if (geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override"});
        const Outcome outcome = run(command, {{"LC_ALL=C"}});
        EXPECT_EQ(outcome.status, 0) << outcome;
        return readFile(folder_.path(png));
    };
    // The first name is in UTF-8, and the second in Latin-1.
    const std::string odd = folder + "/caf\xe9 <b>.gscope";
    std::filesystem::copy(plain, odd);
    for (const std::string& path : {odd, folder}) chmod(path.c_str(), 0555);
    EXPECT_TRUE(shoot(odd, "vu\xe9.png") == shoot(plain, "plain.png"));
    chmod(folder.c_str(), 0755);
    EXPECT_TRUE(readFile(odd) == readFile(plain));
}

TEST_F(Files, TwoProcessesShareACaptureAndSeeEachOthersRunsAndNotes) {
    const std::string path = capture("mosaic", {});
    open({path});
    auto other = std::async([&] { return gpuscope({"open", path, "--screenshot", folder_.path("other.png")}); });
    choose("Chip", "Replay on hawaii");
    EXPECT_EQ(other.get().status, 0);
    EXPECT_THAT(lines("ISA"), HasSubstr("image_sample"));

    ASSERT_EQ(gpuscope({"replay", path, "--gpu", "juniper"}).status, 0);
    ASSERT_EQ(run({"sqlite3", path, "INSERT INTO event_notes VALUES (10, 'theirs')"}).status, 0);
    press("F5");
    EXPECT_EQ(listedRuns(), QStringList({"hawaii", "juniper"}));
    EXPECT_THAT(currentRow("Event tree"), StartsWith("★ 10 glDrawElements theirs"));
    choose("Chip", "juniper");
    EXPECT_THAT(lines("ISA"), HasSubstr("SAMPLE"));

    // As while another process is still adding it, or after a Cancel.
    ASSERT_EQ(run({"sqlite3", path, "UPDATE runs SET complete = 0 WHERE name = 'juniper'"}).status, 0);
    open({path});
    EXPECT_EQ(find<QComboBox>("Chip")->currentText(), "hawaii");
    EXPECT_EQ(listedRuns(), QStringList({"hawaii", "juniper (incomplete)"}));
    choose("Chip", "Replay on juniper");
    EXPECT_EQ(listedRuns(), QStringList({"hawaii", "juniper"}));
}

TEST_F(Files, ADamagedRunOrEventLeavesTheRestReadable) {
    const std::string path = capture("matmul", {"hawaii"});
    const char* damage =
        "DELETE FROM gpus; UPDATE runs SET chip = '<b>' WHERE id = 1; UPDATE events SET thread = 9 WHERE id = 1";
    ASSERT_EQ(run({"sqlite3", path, damage}).status, 0);
    open({path});
    EXPECT_THAT(explanation("Descriptors and constants"), HasSubstr("<b>"));
    EXPECT_THAT(lines("Source"), HasSubstr("kernel void matmul"));
    clickTab("Debugger");
    EXPECT_EQ(explanation("Debugger"), "");
    press("Alt+Down");
    EXPECT_THAT(explanation("Debugger"), HasSubstr("no event 1"));
    press("Alt+Left");
    EXPECT_EQ(explanation("Debugger"), "");
}

TEST_F(Files, ASwappedPictureIsComparedAndExportedTheRightWayUp) {
    const std::string path = capture("mosaic", {});
    open({path, 11});
    answerDialog(toQt(folder_.path("gui.png")));
    clickMenuOf("Save the picture or its memory", "The picture");
    ASSERT_EQ(gpuscope({"export", path, "11", "window:color", "-o", folder_.path("cli.png")}).status, 0);
    EXPECT_TRUE(readFile(folder_.path("gui.png")) == readFile(folder_.path("cli.png")));
    clickTab("Compare");
    enter("Other event", "16");
    EXPECT_THAT(rows("Differences"), HasSubstr("is the same"));
    clickTab("Pictures");
    EXPECT_TRUE(find<Canvas>("Compared picture A")->picture()->bottomUp());
}

}  // namespace
}  // namespace gpuscope::test
