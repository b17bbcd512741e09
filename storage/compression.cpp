#include "storage/compression.h"

#include <zstd.h>

#include <algorithm>

namespace gpuscope::storage {
namespace {

constexpr int kLevel = 1;
constexpr size_t kSample = 4096;
constexpr size_t kSamples = 4;

}  // namespace

Packer::Packer() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {}

size_t Packer::compress(Bytes plain) {
    buffer_.resize(std::max(buffer_.size(), ZSTD_compressBound(plain.size())));
    return ZSTD_compressCCtx(context_.get(), buffer_.data(), buffer_.size(), plain.data(), plain.size(), kLevel);
}

Bytes Packer::pack(Bytes plain) {
    // Textures that are compressed already are common, and a few samples tell them far sooner than a whole attempt.
    if (plain.size() >= 16 * kSample * kSamples) {
        bool shrinks = false;
        for (size_t i = 0; i < kSamples && !shrinks; ++i)
            shrinks = compress(plain.subspan(i * (plain.size() - kSample) / (kSamples - 1), kSample)) < kSample;
        if (!shrinks) return plain;
    }
    const size_t size = compress(plain);
    return ZSTD_isError(size) || size >= plain.size() ? plain : Bytes(buffer_.data(), size);
}

bool unpack(Bytes packed, std::span<std::byte> plain) {
    if (packed.size() == plain.size()) {
        std::ranges::copy(packed, plain.begin());
        return true;
    }
    thread_local const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    return ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), packed.data(), packed.size()) == plain.size();
}

}  // namespace gpuscope::storage
