#include "storage/compression.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

namespace gpuscope::storage {
namespace {

constexpr int kLevel = 1;
constexpr size_t kSample = 4096;
constexpr size_t kSamples = 4;

// Empty unless it is shorter; valid until the thread's next call.
Bytes frameOf(Bytes plain) {
    thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local std::vector<std::byte> buffer;
    buffer.resize(std::max(buffer.size(), ZSTD_compressBound(plain.size())));
    const size_t size =
        ZSTD_compressCCtx(context.get(), buffer.data(), buffer.size(), plain.data(), plain.size(), kLevel);
    return {buffer.data(), ZSTD_isError(size) || size >= plain.size() ? 0 : size};
}

// Textures that are compressed already are common, and a few samples tell them far sooner than a whole attempt.
bool mayShrink(Bytes plain) {
    if (plain.size() < 16 * kSample * kSamples) return true;
    for (size_t i = 0; i < kSamples; ++i)
        if (!frameOf(plain.subspan(i * (plain.size() - kSample) / (kSamples - 1), kSample)).empty()) return true;
    return false;
}

}  // namespace

Packed::Packed(Bytes plain) : plain_(plain) {
    if (!mayShrink(plain)) return;
    const Bytes frame = frameOf(plain);
    frame_.assign(frame.begin(), frame.end());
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
