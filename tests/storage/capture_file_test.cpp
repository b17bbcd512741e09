#include "storage/capture_file.h"

#include <gmock/gmock.h>

#include <random>

#include "storage/call_chunks.h"
#include "tests/support/files.h"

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
