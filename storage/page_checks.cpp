#include "storage/page_checks.h"

#include <sqlite3.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#endif

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <vector>

namespace gpuscope::storage {
namespace {

using Page = std::span<unsigned char>;

// Places in the header, from section 1.3 of SQLite's file format.
constexpr int kHeaderBytes = 100, kPageSizeAt = 16, kReservedAt = 20, kWriterAt = 96;
constexpr int kChecksumBytes = 8;
// Added to SQLite's version number, in the header's field for the library that wrote last.
constexpr uint32_t kOurMark = 1'000'000'000;

sqlite3_vfs& systemFiles() {
    static sqlite3_vfs* const files = sqlite3_vfs_find(nullptr);
    return *files;
}

// It follows the system's own sqlite3_file in memory.
struct OpenFile {
    sqlite3_io_methods methods;
    const sqlite3_io_methods* system;
    size_t pageSize = 0;
    bool isChecked = false;

    static void* placeIn(sqlite3_file* file) { return reinterpret_cast<char*>(file) + systemFiles().szOsFile; }
    static OpenFile& of(sqlite3_file* file) { return *static_cast<OpenFile*>(placeIn(file)); }

    void readLayout(const unsigned char* header) {
        pageSize = header[kPageSizeAt] << 8 | header[kPageSizeAt + 1] << 16;
        isChecked &= header[kReservedAt] == kChecksumBytes && pageSize >= 512 && std::has_single_bit(pageSize);
    }
};

uint32_t writerOf(const unsigned char* header) {
    uint32_t writer = 0;
    std::memcpy(&writer, header + kWriterAt, sizeof writer);
    return be32toh(writer);
}

// Seeded by its place, since a page in the wrong one is damage too.
XXH64_canonical_t checksumOf(Page page, sqlite3_int64 offset) {
    XXH64_canonical_t checksum;
    XXH64_canonicalFromHash(&checksum, XXH3_64bits_withSeed(page.data(), page.size() - kChecksumBytes, offset));
    return checksum;
}

int readPage(sqlite3_file* file, Page page, sqlite3_int64 offset) {
    const int status = OpenFile::of(file).system->xRead(file, page.data(), int(page.size()), offset);
    if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ) return status;
    return std::ranges::equal(checksumOf(page, offset).digest, page.last(kChecksumBytes)) ? SQLITE_OK
                                                                                          : SQLITE_IOERR_DATA;
}

int readStart(sqlite3_file* file, Page start) {
    OpenFile& open = OpenFile::of(file);
    const int status = open.system->xRead(file, start.data(), int(start.size()), 0);
    if (status != SQLITE_OK) return status;
    const uint32_t writer = writerOf(start.data());
    open.isChecked = writer / 1'000'000 != SQLITE_VERSION_NUMBER / 1'000'000;
    open.readLayout(start.data());
    // SQLite reads again when the page is not of the size that it expected.
    if (start.size() != open.pageSize) return SQLITE_OK;
    if (open.isChecked) return readPage(file, start, 0);
    return writer >= kOurMark ? SQLITE_IOERR_DATA : SQLITE_OK;
}

int read(sqlite3_file* file, void* out, int amount, sqlite3_int64 offset) {
    const OpenFile& open = OpenFile::of(file);
    const Page wanted(static_cast<unsigned char*>(out), amount);
    if (offset == 0 && amount >= kHeaderBytes) return readStart(file, wanted);
    if (!open.isChecked || wanted.size() > open.pageSize || offset % open.pageSize)
        return open.system->xRead(file, out, amount, offset);
    if (wanted.size() == open.pageSize) return readPage(file, wanted, offset);
    // From 3.45 on, SQLite reads the payload of an overflow page alone.
    std::vector<unsigned char> page(open.pageSize);
    const int status = readPage(file, page, offset);
    std::copy_n(page.begin(), amount, wanted.begin());
    return status;
}

// In SQLite's own copy, as its cksumvfs does, so that the pages which it puts in a journal are right too. A VACUUM to
// smaller pages writes several at once.
int write(sqlite3_file* file, const void* data, int amount, sqlite3_int64 offset) {
    OpenFile& open = OpenFile::of(file);
    const Page bytes(static_cast<unsigned char*>(const_cast<void*>(data)), amount);
    if (offset == 0) open.readLayout(bytes.data());
    if (offset == 0 && open.isChecked) {
        const uint32_t writer = htobe32(kOurMark + sqlite3_libversion_number());
        std::memcpy(&bytes[kWriterAt], &writer, sizeof writer);
    }
    for (size_t at = 0; open.isChecked && open.pageSize && at + open.pageSize <= bytes.size(); at += open.pageSize) {
        const Page page = bytes.subspan(at, open.pageSize);
        std::ranges::copy(checksumOf(page, offset + sqlite3_int64(at)).digest, page.last(kChecksumBytes).begin());
    }
    return open.system->xWrite(file, data, amount, offset);
}

int openFile(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* outFlags) {
    // Only a journal that came with the capture could name one, and SQLite would delete the file of that name.
    if (flags & SQLITE_OPEN_SUPER_JOURNAL) {
        file->pMethods = nullptr;
        return SQLITE_CANTOPEN;
    }
    const int status = systemFiles().xOpen(&systemFiles(), name, file, flags, outFlags);
    if (status != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB)) return status;
    auto* open = new (OpenFile::placeIn(file)) OpenFile{*file->pMethods, file->pMethods};
    open->methods.iVersion = 2;  // Version 3 could map the file in place of reading it.
    open->methods.xRead = read;
    open->methods.xWrite = write;
    file->pMethods = &open->methods;
    return SQLITE_OK;
}

OpenFile& fileOf(const Database& database) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    return OpenFile::of(file);
}

}  // namespace

const char* checkingFileSystem() {
    static sqlite3_vfs files = systemFiles();
    [[maybe_unused]] static const int registered = [] {
        files.zName = "gpuscope";
        files.szOsFile += sizeof(OpenFile);
        files.xOpen = openFile;
        return sqlite3_vfs_register(&files, 0);
    }();
    return files.zName;
}

void reserveRoomForChecksums(const Database& database) {
    int bytes = kChecksumBytes;
    sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_RESERVE_BYTES, &bytes);
    fileOf(database).isChecked = true;
}

bool hasPageChecksums(const Database& database) { return fileOf(database).isChecked; }

}  // namespace gpuscope::storage
