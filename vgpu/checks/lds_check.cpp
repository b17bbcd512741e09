#include "vgpu/checks/lds_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using decode::KernelRule;

// Who has written or read a byte since the last barrier.
constexpr uint8_t kNobody = 0;
constexpr uint8_t kEarlier = 1;  // It was written before that barrier.
constexpr uint8_t kFirstWave = 2;
constexpr uint8_t kSeveral = 0x7f;
constexpr uint8_t kAtomic = 0x80;  // Added to the code while all the writes are atomic.

// A loop that reads what nobody wrote needs no more proof than this.
constexpr size_t kMostUnwritten = 4096;

constexpr uint32_t fourOf(uint8_t code) { return code * 0x01010101U; }

uint32_t wordAt(const std::vector<uint8_t>& codes, uint64_t byte) {
    uint32_t word = 0;
    std::memcpy(&word, &codes[byte], sizeof word);
    return word;
}

bool isAnother(uint8_t code, uint32_t wave) { return code >= kFirstWave && code != kFirstWave + wave; }

}  // namespace

void LdsCheck::startGroup(size_t bytes) {
    writers_.assign(bytes, kNobody);
    readers_.assign(bytes, kNobody);
    histories_.resize(bytes);
}

LdsCheck::Visit LdsCheck::visitOf(const Actor& actor) const {
    return {uint32_t(actor.address - uint64_t(findings_.group().launch().shader.code)), uint8_t(actor.wave),
            uint8_t(actor.lane)};
}

void LdsCheck::race(const Actor& actor, uint32_t byte, const char* does, const Visit& other, const char* did) {
    if (std::exchange(reportedAccess_, accessNumber_) == accessNumber_) return;
    const uint64_t address = uint64_t(findings_.group().launch().shader.code) + int32_t(other.instruction);
    decode::KernelFinding* finding = findings_.add(KernelRule::LdsRace, actor, Actor{address, other.wave, other.lane});
    if (finding) finding->problem = fmt::format("it {} LDS byte {}, which {}", does, byte, did);
}

void LdsCheck::noteUnwritten(const Actor& actor, uint32_t byte) {
    if (std::exchange(unwrittenAccess_, accessNumber_) != accessNumber_ && unwritten_.size() < kMostUnwritten)
        unwritten_.push_back({actor, byte});
}

void LdsCheck::read(const Actor& actor, uint32_t byte) {
    History& history = histories_[byte];
    if (writers_[byte] == kNobody) noteUnwritten(actor, byte);
    if (isAnother(writers_[byte] & ~kAtomic, actor.wave)) {
        race(actor, byte, "reads", history.writes[history.writes[0].wave == actor.wave],
             "another wave wrote with no barrier between");
    }
    uint8_t& readers = readers_[byte];
    if (readers == kSeveral || readers == kFirstWave + actor.wave) return;
    history.reads[readers != kNobody] = visitOf(actor);
    readers = readers == kNobody ? kFirstWave + actor.wave : kSeveral;
}

void LdsCheck::write(const Actor& actor, uint32_t byte, bool isAtomic, std::optional<uint8_t> value) {
    History& history = histories_[byte];
    const uint8_t writers = writers_[byte] & ~kAtomic;
    const bool isFresh = writers < kFirstWave, wereAtomic = writers_[byte] & kAtomic;
    // Work-items may all raise one flag.
    const bool agrees = isAtomic ? wereAtomic : !wereAtomic && value == history.value;
    if (isAtomic && writers == kNobody) noteUnwritten(actor, byte);
    if (isAnother(writers, actor.wave) && !agrees) {
        race(actor, byte, "writes", history.writes[history.writes[0].wave == actor.wave],
             "another wave wrote with no barrier between");
    } else if (!isFresh && history.store == accessNumber_ && !agrees) {
        race(actor, byte, "writes", history.writes[history.writes[0].wave != actor.wave],
             "another lane of the same store gives another value");
    } else if (isAnother(readers_[byte], actor.wave)) {
        race(actor, byte, "writes", history.reads[history.reads[0].wave == actor.wave],
             "another wave read with no barrier between");
    }
    history.writes[!isFresh && history.writes[0].wave != actor.wave] = visitOf(actor);
    history.store = accessNumber_;
    history.value = value.value_or(0);
    writers_[byte] = (isAnother(writers, actor.wave) ? kSeveral : kFirstWave + actor.wave) |
                     (isAtomic && (isFresh || wereAtomic) ? kAtomic : 0);
}

void LdsCheck::check(const Wave& wave, uint64_t address, const Access& access) {
    ++accessNumber_;
    if (access.dropped) {
        const auto lane = uint32_t(std::countr_zero(access.dropped));
        if (auto* finding = findings_.add(KernelRule::OutsideLds, {address, wave.number, lane})) {
            finding->problem = fmt::format("it reaches LDS byte {}, and the work-group has {}",
                                           int32_t(access.addresses[lane]), writers_.size());
        }
    }
    const uint32_t own = fourOf(kFirstWave + wave.number);
    // Most reads are of words that are safe, and already known to be read by this wave.
    const auto isNothingNew = [&](uint64_t first) {
        for (uint64_t byte = first; byte < first + access.bytes; byte += 4) {
            const uint32_t writers = wordAt(writers_, byte), readers = wordAt(readers_, byte);
            if ((writers != fourOf(kEarlier) && writers != own) || (readers != own && readers != fourOf(kSeveral)))
                return false;
        }
        return true;
    };
    const bool loadsWords = access.kind == AccessKind::Load && access.bytes % 4 == 0;
    forLanes(access.lanes, [&](unsigned lane) {
        const auto first = uint32_t(access.addresses[lane]);
        if (loadsWords && isNothingNew(first)) return;
        const Actor actor{address, wave.number, lane};
        for (uint32_t i = 0; i < access.bytes; ++i) {
            if (access.kind == AccessKind::Load) {
                read(actor, first + i);
            } else {
                write(actor, first + i, access.kind == AccessKind::Atomic,
                      access.data ? std::optional(uint8_t(access.data[i / 4][lane] >> i % 4 * 8)) : std::nullopt);
            }
        }
    });
}

void LdsCheck::settle() {
    for (const auto& [actor, byte] : unwritten_) {
        // A byte that another wave wrote afterwards has been reported as a race.
        if (isAnother(writers_[byte] & ~kAtomic, actor.wave) && !(writers_[byte] & kAtomic)) continue;
        if (auto* finding = findings_.add(KernelRule::UninitialisedLds, actor))
            finding->problem = fmt::format("it reads LDS byte {}, which nothing has written", byte);
    }
    unwritten_.clear();
    for (uint8_t& writers : writers_) writers = writers == kNobody ? kNobody : kEarlier;
    std::ranges::fill(readers_, kNobody);
}

}  // namespace gpuscope::vgpu
