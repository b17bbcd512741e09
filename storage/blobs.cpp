#include "storage/blobs.h"

#include <fmt/core.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#endif

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "storage/page_checks.h"

namespace gpuscope::storage {
namespace {

[[noreturn]] void damaged(BlobId id) {
    throw std::runtime_error(fmt::format("the capture is damaged: blob {} is missing or unreadable", int64_t(id)));
}

std::array<std::byte, 16> hashOf(Bytes plain) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(plain.data(), plain.size()));
    return std::bit_cast<std::array<std::byte, 16>>(canonical);
}

}  // namespace

NewBlob::NewBlob(Bytes bytes) : plain(bytes), hash(hashOf(bytes)) {}

Blobs::Blobs(const Database& database)
    : database_(database),
      find_(database.prepare("SELECT id FROM blobs WHERE hash = ?")),
      insert_(database.prepare("INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)")),
      select_(database.prepare("SELECT size, data, hash FROM blobs WHERE id = ?")) {}

BlobId Blobs::put(const NewBlob& blob) {
    const Bytes plain = blob.plain, hash = blob.hash;
    if (plain.size() > kLargestPacked)
        throw std::runtime_error(fmt::format("a blob of {} bytes is over the limit of 256 MiB", plain.size()));
    if (find_.with(hash).step()) {
        const auto id = find_.get<BlobId>(0);
        find_.reset();
        return id;
    }
    insert_.run(hash, plain.size(), blob.packed ? blob.packed->bytes() : Packed(plain).bytes());
    return BlobId{database_.lastInsertedId()};
}

size_t Blobs::seek(BlobId id) {
    if (select_.with(id).step() && select_.get<size_t>(0) <= kLargestPacked) return select_.get<size_t>(0);
    select_.reset();
    damaged(id);
}

void Blobs::unpackRow(BlobId id, std::span<std::byte> out) {
    bool whole = out.size() == select_.get<size_t>(0) && unpack(select_.get<Bytes>(1), out);
    if (whole && !hasPageChecksums(database_)) whole = std::ranges::equal(hashOf(out), select_.get<Bytes>(2));
    select_.reset();
    if (!whole) damaged(id);
}

std::vector<std::byte> Blobs::get(BlobId id) {
    std::vector<std::byte> plain(seek(id));
    unpackRow(id, plain);
    return plain;
}

size_t Blobs::read(BlobId id, std::span<std::byte> out) {
    const size_t size = seek(id);
    unpackRow(id, out.first(std::min(size, out.size())));
    return size;
}

}  // namespace gpuscope::storage
