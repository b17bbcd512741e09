#include "storage/capture_file.h"

#include <gmock/gmock.h>

#include <unistd.h>

#include <random>

#include "storage/call_chunks.h"
#include "storage/page_checks.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::storage {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

auto failsWith(const std::string& text) { return ThrowsMessage<std::runtime_error>(HasSubstr(text)); }

class Storage : public testing::Test {
protected:
    test::TempFolder folder;
    std::string path = folder.path("a b é.gscope");
};

TEST_F(Storage, CreatingNeverReplacesAFile) {
    const std::string taken = folder.write("taken", "precious");
    EXPECT_THAT([&] { CaptureFile::create(taken); }, failsWith("exists already"));
    EXPECT_EQ(test::readFile(taken), "precious");
}

TEST_F(Storage, MissingForeignAndNewerFilesAreDifferentErrors) {
    EXPECT_THAT([&] { CaptureFile::open(path); }, failsWith("No such file"));
    EXPECT_THAT([&] { CaptureFile::open(folder.write("text", "hello")); }, failsWith("not a gpuscope capture"));
    Database(folder.write("other.db", "")).execute("CREATE TABLE t (x)");
    EXPECT_THAT([&] { CaptureFile::open(folder.path("other.db")); }, failsWith("not a gpuscope capture"));
    CaptureFile::create(path)->database().execute("PRAGMA user_version = 99");
    EXPECT_THAT([&] { CaptureFile::open(path); }, failsWith("format 99, from a newer gpuscope"));
}

TEST_F(Storage, MigrationsRunOnceAndInOrder) {
    CaptureFile::create(path)->setMeta("answer", 20);
    std::vector<const char*> steps(releasedMigrations().begin(), releasedMigrations().end());
    steps.insert(steps.end(), {"UPDATE meta SET value = value + 1", "UPDATE meta SET value = value * 2"});
    EXPECT_EQ(CaptureFile::open(path, steps)->meta<int>("answer"), 42);
    EXPECT_EQ(CaptureFile::open(path, steps)->meta<int>("answer"), 42);
}

TEST_F(Storage, AFailedMigrationLeavesTheFileAsItWas) {
    CaptureFile::create(path)->setMeta("answer", 20);
    std::vector<const char*> steps(releasedMigrations().begin(), releasedMigrations().end());
    steps.insert(steps.end(), {"DELETE FROM meta", "DROP TABLE absent"});
    EXPECT_THAT([&] { CaptureFile::open(path, steps); }, failsWith("cannot upgrade"));
    EXPECT_EQ(CaptureFile::open(path)->meta<int>("answer"), 20);
}

TEST_F(Storage, AReadOnlyCaptureOfAnOlderFormatIsUpgradedInACopy) {
    CaptureFile::create(path)->setMeta("answer", 20);
    const std::string before = test::readFile(path);
    std::vector<const char*> steps(releasedMigrations().begin(), releasedMigrations().end());
    steps.push_back("UPDATE meta SET value = 42");
    using std::filesystem::perms;
    permissions(std::filesystem::path(path), perms(0444));
    permissions(std::filesystem::path(folder.path()), perms(0755));
    const uid_t user = geteuid(), nobody = 65534;
    ASSERT_EQ(seteuid(user ? user : nobody), 0);
    EXPECT_NO_THROW({
        const auto file = CaptureFile::open(path, steps);
        EXPECT_EQ(file->meta<int>("answer"), 42);
        EXPECT_THAT([&] { file->setMeta("lost", 1); }, failsWith("read-only"));
    });
    ASSERT_EQ(seteuid(user), 0);
    EXPECT_TRUE(test::readFile(path) == before);
}

TEST_F(Storage, NoChangedByteGoesUnnoticed) {
    const std::string text(20000, 'x');
    {
        const auto file = CaptureFile::create(path);
        file->setMeta("text", text);
        file->shrinkIfSmall();
    }
    const std::string whole = test::readFile(path);
    const auto readAll = [&] {
        const auto file = CaptureFile::open(path);
        if (file->database().value<std::string>("PRAGMA integrity_check") != "ok") throw std::runtime_error("damaged");
        return hasPageChecksums(file->database()) && file->meta<std::string>("text") == text;
    };
    ASSERT_TRUE(readAll());
    std::mt19937 random(1);
    for (size_t i = 0; i < 300; ++i) {
        std::string damaged = whole;
        const size_t at = i < 100 ? i : random() % whole.size();
        damaged[at] = char(damaged[at] ^ 1 << random() % 8);
        folder.write("a b é.gscope", damaged);
        EXPECT_THROW(readAll(), std::runtime_error) << at;
    }
    folder.write("a b é.gscope", whole.substr(0, whole.size() - 1));
    EXPECT_THAT(readAll, failsWith("cut short"));
}

TEST_F(Storage, WhatAnotherProgramChangedIsReadWithoutChecksums) {
    for (const std::string edit : {"UPDATE meta SET value = 2", "UPDATE meta SET value = 2; VACUUM"}) {
        std::filesystem::remove(path);
        const auto file = CaptureFile::create(path);
        file->setMeta("answer", 1);
        ASSERT_EQ(test::run({"sqlite3", path, edit}).status, 0);
        EXPECT_EQ(file->meta<int>("answer"), 2);
        file->setMeta("other", 3);
        EXPECT_EQ(CaptureFile::open(path)->meta<int>("answer"), 2);
        EXPECT_FALSE(hasPageChecksums(file->database()));
    }
}

TEST_F(Storage, NothingInAForeignSchemaRuns) {
    const auto edited = [&](const std::string& sql) {
        std::filesystem::remove(path);
        CaptureFile::create(path);
        EXPECT_EQ(test::run({"sqlite3", path, sql}).err, "");
        return CaptureFile::open(path);
    };
    EXPECT_THAT([&] { edited("DROP TABLE runs; CREATE VIRTUAL TABLE runs USING fts5(name)"); },
                failsWith("virtual table"));
    EXPECT_THAT([&] { edited("ALTER TABLE runs ADD big AS (hex(zeroblob(1e8)))"); }, failsWith("generated column"));
    EXPECT_THAT([&] { edited("DROP TABLE meta; CREATE VIEW meta AS SELECT 'a' key, 1 value")->meta<int>("a"); },
                failsWith("view"));
    const auto file = edited("CREATE TRIGGER t AFTER INSERT ON meta BEGIN DELETE FROM meta; END");
    file->setMeta("kept", 1);
    EXPECT_EQ(file->meta<int>("kept"), 1);
}

TEST_F(Storage, BlobsComeBackWholeAndAreStoredOnce) {
    const auto file = CaptureFile::create(path);
    std::mt19937 random(1);
    for (int i = 0; i < 24; ++i) {
        std::vector<std::byte> data(i == 0 ? 0 : random() % (1u << (i % 21)) + 1);
        const unsigned alphabet = i % 2 ? 256 : 3;
        for (std::byte& byte : data) byte = std::byte(random() % alphabet);
        const BlobId id = file->blobs().put(data);
        EXPECT_EQ(file->blobs().put(data), id);
        EXPECT_TRUE(file->blobs().get(id) == data) << i;
    }
    EXPECT_GT(file->database().value<int>("SELECT count(*) FROM blobs WHERE length(data) < size / 2"), 3);
}

TEST_F(Storage, ADamagedBlobIsAnError) {
    const auto file = CaptureFile::create(path);
    const BlobId id = file->blobs().put(std::vector<std::byte>(1000));
    file->database().execute("UPDATE blobs SET data = x'0102'");
    EXPECT_THAT([&] { file->blobs().get(id); }, failsWith("damaged"));
    // As in a capture with no checksums on its pages.
    ASSERT_EQ(test::run({"sqlite3", path, "UPDATE blobs SET size = 2"}).status, 0);
    EXPECT_THAT([&] { file->blobs().get(id); }, failsWith("damaged"));
    file->database().execute("UPDATE blobs SET size = 1e15");
    EXPECT_THAT([&] { file->blobs().get(id); }, failsWith("damaged"));
}

TEST_F(Storage, ACallIsFoundInItsChunk) {
    const auto file = CaptureFile::create(path);
    CallChunks chunks(file->database());
    chunks.store({0, 10, std::vector(100, std::byte{1})});
    chunks.store({10, 5, std::vector(50, std::byte{2})});
    CallChunk chunk;
    EXPECT_EQ(chunks.callCount(), 15);
    ASSERT_TRUE(chunks.load(CallId{10}, chunk));
    EXPECT_TRUE(chunk.records == std::vector(50, std::byte{2}));
    ASSERT_TRUE(chunks.load(CallId{9}, chunk));
    EXPECT_EQ(chunk.firstCall, 0);
    EXPECT_FALSE(chunks.load(CallId{15}, chunk));
}

}  // namespace
}  // namespace gpuscope::storage
