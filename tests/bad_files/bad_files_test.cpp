// Files as they reach users: from strangers, from Windows, read-only, in odd places, shared, and too large.
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <future>

#include "replay/confinement/confinement.h"
#include "storage/capture_file.h"
#include "tests/capture/captured.h"

namespace gpuscope::test {
namespace {

namespace fs = std::filesystem;
using BadFiles = Captured;

const Words kGpuscope{buildPath("bin/gpuscope")};

Words inShell(const std::string& script) { return {"sh", "-c", script, "sh"}; }

// Root ignores the modes of files, unless it lacks this right.
Words asOrdinaryUser() { return geteuid() == 0 ? Words{"setpriv", "--bounding-set=-dac_override"} : Words{}; }

TEST_F(BadFiles, ControlCharactersNeverReachTheTerminal) {
    ASSERT_EQ(capture(gl("withOpenCl")).status, 0);
    const std::string name =
        "\x1b]0;title\x07 \xc2\x9b"
        "2J \r \xff \xc2\xa9";
    storage::CaptureFile::open(file)->setMeta("command", name);
    EXPECT_THAT(ask("info").out, HasSubstr("\\u001b]0;title\\u0007 \\u009b2J \\u000d \xff \xc2\xa9\n"));
    EXPECT_EQ(askJson("info")["command"],
              "\x1b]0;title\x07 \xc2\x9b"
              "2J \r \xef\xbf\xbd \xc2\xa9");
    EXPECT_THAT(gpuscope({"info", "\x1b[2J"}).err, HasSubstr("cannot open \\u001b[2J"));
}

TEST_F(BadFiles, AReadOnlyCaptureInAReadOnlyFolderIsReadAndLeftAlone) {
    ASSERT_EQ(capture(gl("withOpenCl")).status, 0);
    const std::string older =
        folder.write("older.gscope", readFile(sourcePath("tests/storage/captures/format-1.gscope")));
    for (const std::string& path : {file, older, folder.path()}) chmod(path.c_str(), 0555);
    for (const std::string& path : {file, older}) {
        const std::string before = readFile(path);
        const auto ask = [&](const std::string& command, const Words& rest) {
            return run(asOrdinaryUser() + kGpuscope + Words{command, path} + rest, host);
        };
        EXPECT_THAT(ask("show", {"3", "state"}).out, HasSubstr("texture:1"));
        EXPECT_THAT(ask("sql", {"SELECT function FROM calls"}).out, HasSubstr("glEnd"));
        EXPECT_THAT(ask("replay", {"--gpu", "hawaii"}).err, HasSubstr("read-only"));
        EXPECT_TRUE(readFile(path) == before);
    }
    chmod(folder.path().c_str(), 0700);
}

TEST_F(BadFiles, FoldersMayHaveSpacesAndAccents) {
    fs::create_directory(folder.path("mön dossier"));
    folder.write("mön dossier/seven.h", "#define SEVEN 7\n");
    const std::string kernel =
        folder.write("mön dossier/k é.cl", "#include \"seven.h\"\nkernel void k(global int* a) { *a = SEVEN; }\n");
    host.environment.push_back("TMPDIR=" + folder.path("mön dossier"));
    for (const char* compiler : {"clang", "mesa"}) {
        const Outcome analysed = gpuscope({"analyze", kernel, "--gpu", "hawaii", "--compiler", compiler}, host);
        EXPECT_EQ(analysed.status, 0) << analysed;
    }
    folder.write("outer.h", "#define ANSWER 42\n");
    expectFaithful(cl("includesHeader", folder.path()));
}

TEST_F(BadFiles, SeveralProgramsReadAndAddToOneCaptureAtOnce) {
    ASSERT_EQ(capture(gl("withOpenCl")).status, 0);
    const std::string calls = ask("calls").out;
    const auto window = storage::CaptureFile::open(file);
    const auto addRun = [&](const char* chip) { return ask("replay", {"--gpu", chip}); };
    auto first = std::async(addRun, "hawaii"), second = std::async(addRun, "polaris10");
    size_t notes = 0;
    do {
        window->database().prepare("INSERT INTO event_notes VALUES (?, 'mine')").run(notes++);
        ASSERT_EQ(ask("calls").out, calls);
    } while (first.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready);
    for (const Outcome& added : {first.get(), second.get()}) EXPECT_EQ(added.status, 0) << added;
    EXPECT_EQ(window->runs().size(), 3);
    EXPECT_EQ(window->database().value<size_t>("SELECT count(*) FROM event_notes"), notes);
    for (const char* chip : {"hawaii", "polaris10"}) {
        EXPECT_THAT(ask("show", {"3", "isa", "--gpu", chip}).out, HasSubstr("image_sample")) << chip;
        EXPECT_EQ(ask("check", {"--gpu", chip}).status, 0) << chip;
    }
}

TEST_F(BadFiles, AFullDiskIsAnErrorThatLosesNothing) {
    ASSERT_EQ(capture(gl("withOpenCl")).status, 0);
    const Outcome printed = run(inShell("\"$@\" > /dev/full") + kGpuscope + Words{"info", file});
    EXPECT_EQ(printed.status, 2);
    EXPECT_THAT(printed.err, HasSubstr("No space left"));

    const std::string calls = ask("calls").out;
    const auto capture = storage::CaptureFile::open(file);
    capture->database().execute("PRAGMA max_page_count = 1");
    EXPECT_THAT([&] { capture->setMeta("large", std::string(1 << 20, 'x')); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("the disk is full")));
    EXPECT_EQ(ask("calls").out, calls);
}

TEST_F(BadFiles, TextSavedOnWindowsReadsLikeTheCleanFile) {
    const std::string words = folder.write("words", "3f800000 00000002\n");
    const std::vector<std::tuple<std::string, std::string, Words>> kinds = {
        {"k é.cl",
         "// é\nkernel void k(global int* a) {\n  a[0] = \\\n 1;\n}\n",
         {"analyze", "{}", "--gpu", "hawaii", "--show", "source"}},
        {"s é.frag",
         "#version 130\n// é\nvoid main() { gl_FragColor = vec4(1); }\n",
         {"analyze", "{}", "--gpu", "hawaii", "--show", "source"}},
        {"a.nir",
         "shader: MESA_SHADER_FRAGMENT\nname: à\nimpl main {\n\tblock block_0:\n\tvec1 32 ssa_0 = undefined\n}\n",
         {"decode", "nir", "{}"}},
        {"a.hex",
         "[\x1b[01m\x1b[Kdrm\x1b[m\x1b[K] c0016900 00000200\n[drm] 00000076\n",
         {"decode", "packets", "{}", "--gpu", "hawaii"}},
        {"layout", "std140;\nfloat a;\nuint b\n", {"decode", "constants", words, "--layout-file", "{}"}},
    };
    for (auto [name, text, command] : kinds) {
        const std::string path = *std::ranges::find(command, "{}") = folder.write(name, text);
        const Outcome clean = gpuscope(command);
        ASSERT_EQ(clean.status, 0) << clean;
        for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
            folder.write(name, run(inShell("sed 's/$/\\r/' | iconv -f UTF-8 -t $1") + Words{encoding},
                                   {.input = "\xef\xbb\xbf" + text})
                                   .out);
            const Outcome saved = gpuscope(command);
            EXPECT_EQ(saved.out + saved.err, clean.out + clean.err) << name << " in " << encoding;
        }
    }
}

TEST_F(BadFiles, InputPastALimitIsRefusedInLittleMemory) {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer needs all the address space";
#endif
    const auto sparse = [&](const std::string& name, size_t size) {
        fs::resize_file(folder.write(name, "\1"), size);
        return folder.path(name);
    };
    const std::string huge = sparse("huge", size_t{1} << 40), long_ = sparse("long", 17 << 20);
    std::string lines;
    for (int i = 0; i < 1 << 24; ++i) lines += "0\n";
    const auto refuses = [&](const Words& command, const std::string& reason) {
        const Outcome outcome =
            run(inShell("ulimit -v 1000000; ulimit -t 10; \"$@\" < /dev/zero") + kGpuscope + command);
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(reason)) << command[0] << ' ' << command[1];
    };
    for (const Words& command : std::vector<Words>{{"decode", "packets", huge},
                                                   {"decode", "packets", "-"},
                                                   {"decode", "packets", long_},
                                                   {"decode", "packets", folder.write("lines", lines)},
                                                   {"decode", "nir", huge},
                                                   {"decode", "nir", folder.write("nir", "impl main {\n" + lines)},
                                                   {"decode", "isa", long_, "--gpu", "hawaii"},
                                                   {"decode", "constants", sparse("two", 2 << 20)},
                                                   {"analyze", huge, "--gpu", "hawaii"},
                                                   {"tile", "address", "--batch"}})
        refuses(command, "limit");
    refuses({"info", huge}, "not a gpuscope capture");

    ASSERT_EQ(capture(gl("withOpenCl")).status, 0);
    for (const char* claim : {"size = 1 << 40", "size = 1 << 28", "count = 1 << 40"}) {
        const std::string copy = folder.write("claims.gscope", readFile(file));
        storage::CaptureFile::open(copy)->database().execute(std::string("UPDATE call_chunks SET ") + claim);
        refuses({"calls", copy}, "damaged");
    }
}

class Confined : public Captured {
    void SetUp() override {
        if (replay::availableConfinement() != replay::Confinement::Whole)
            GTEST_SKIP() << "workers are not confined here";
    }
};

TEST_F(Confined, TheDriverOfAReplayCannotWriteFiles) {
    ASSERT_EQ(capture({buildPath("examples/mosaic"), "1"}).status, 0);
    const TempFolder shaders;
    host.environment.push_back("MESA_SHADER_CAPTURE_PATH=" + shaders.path());
    expectVerified();
    EXPECT_TRUE(fs::is_empty(shaders.path()));
    host.environment.emplace_back("GPUSCOPE_UNCONFINED=1");
    expectVerified();
    EXPECT_FALSE(fs::is_empty(shaders.path()));
}

TEST_F(Confined, AProcessKeepsOnlyItsOwnFolder) {
    const TempFolder own;
    const std::string precious = folder.write("precious", "kept");
    const fs::perms mode = fs::status(precious).permissions();
    sockaddr_un address{.sun_family = AF_UNIX};
    folder.path("socket").copy(address.sun_path, sizeof address.sun_path - 1);
    const auto* place = reinterpret_cast<const sockaddr*>(&address);
    const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    ASSERT_TRUE(bind(listener, place, sizeof address) == 0 && listen(listener, 1) == 0);
    const auto tryAll = [&] {
        setenv("TMPDIR", own.path().c_str(), 1);
        replay::confine();
        const auto report = [](const char* what, int result) { std::fputs(result < 0 ? "" : what, stderr); };
        report("own ", creat(own.path("new").c_str(), 0600));
        report("read ", open(precious.c_str(), O_RDONLY));
        report("write ", open(precious.c_str(), O_WRONLY));
        report("create ", creat(folder.path("new").c_str(), 0600));
        report("truncate ", truncate(precious.c_str(), 0));
        report("link ", link(precious.c_str(), own.path("link").c_str()));
        report("symlink ", symlink(precious.c_str(), own.path("symlink").c_str()));
        report("connect ", connect(socket(AF_UNIX, SOCK_STREAM, 0), place, sizeof address));
        report("datagram ", socket(AF_UNIX, SOCK_DGRAM, 0));
        report("network ", socket(AF_INET, SOCK_STREAM, 0));
        chmod(precious.c_str(), 0);
        report("remove ", unlink(precious.c_str()));
        _exit(0);
    };
    EXPECT_EXIT(tryAll(), testing::ExitedWithCode(0), "^own read $");
    close(listener);
    EXPECT_EQ(readFile(precious), "kept");
    EXPECT_EQ(fs::status(precious).permissions(), mode);
}

}  // namespace
}  // namespace gpuscope::test
