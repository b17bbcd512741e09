#include "vgpu/debug/timeline.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

// A step back runs at most this many again.
constexpr uint64_t kCheckpointSteps = 1 << 14;
constexpr size_t kMostCheckpoints = 48;
// History may hold this much more than one copy of the launch's memory.
constexpr uint64_t kSpareHistoryBytes = uint64_t{128} << 20;
constexpr uint32_t kTurnInstructions = 1 << 12;

}  // namespace

Timeline::Timeline(const decode::Chip& chip, const AddressSpace& memory, Launch launch)
    : memory_(memory), launch_(std::move(launch)), decoder_(chip), code_(chip, decoder_, memory), group_(memory, 0) {
    if (groupCount_ == 0) throw std::runtime_error("the launch has no work-item");
    mostPieces_ = kSpareHistoryBytes / kPieceBytes;
    for (const auto& [address, window] : memory.windows()) mostPieces_ += window.file.size / kPieceBytes;
}

void Timeline::startWith(const Triple& group) {
    if (!checkpoints_.empty()) rewind([](const Clock&) { return false; });
    firstGroup_ = 0;
    for (size_t axis = 3; axis-- > 0;)
        firstGroup_ =
            firstGroup_ * (launch_.endGroup[axis] - launch_.firstGroup[axis]) + group[axis] - launch_.firstGroup[axis];
    clock_ = {};
    fault_.reset();
    checkpoints_.clear();
    startGroup();
    addCheckpoint();
}

void Timeline::startGroup() {
    group_.start(launch_, code_, launch_.groupNumbered((firstGroup_ + clock_.group) % groupCount_), this);
}

void Timeline::copyGroupTo(WorkGroup& copy) {
    copy.start(launch_, code_, group_.id());
    copy.restore(group_.save());
}

bool Timeline::advance(Observer* observer) {
    if (fault() || (clock_.wave == kNoWave && clock_.group + 1 == groupCount_)) return false;
    if (clock_.wave == kNoWave) {
        clock_ = {.time = clock_.time, .group = clock_.group + 1, .groupStart = clock_.time + 1};
        startGroup();
    } else {
        observer_ = observer;
        try {
            group_.step(clock_.wave);
        } catch (const std::runtime_error& error) {
            // Some lanes may have got through, so the state is made again.
            const uint64_t time = clock_.time;
            fault_ = {time, error.what(), strayLane()};
            rewind([](const Clock&) { return true; });
            seek(time);
            return false;
        }
        ++clock_.executed[clock_.wave];
        if (++clock_.inTurn == kTurnInstructions || nextWave()->status != WaveStatus::Running) passTurn();
    }
    if (++clock_.time - checkpoints_.back().clock.time >= kCheckpointSteps) {
        addCheckpoint();
        poll();
    }
    return true;
}

void Timeline::passTurn() {
    group_.passBarrierOrEnd();
    const auto waves = group_.waves();
    const uint32_t last = std::exchange(clock_.wave, kNoWave);
    clock_.inTurn = 0;
    for (size_t further = 1; further <= waves.size() && clock_.wave == kNoWave; ++further) {
        const auto next = uint32_t((last + further) % waves.size());
        if (waves[next].status == WaveStatus::Running) clock_.wave = next;
    }
}

void Timeline::seek(uint64_t time) {
    if (time < clock_.time) rewind([&](const Clock& clock) { return clock.time <= time; });
    while (clock_.time < time && advance()) continue;
}

void Timeline::rewind(const std::function<bool(const Clock&)>& isEarlyEnough) {
    MemoryCursor cursor(memory_);
    for (;; checkpoints_.pop_back()) {
        Checkpoint& last = checkpoints_.back();
        for (const auto& [address, bytes] : last.pieces) std::ranges::copy(bytes, cursor.at(address, kPieceBytes));
        last.pieces.clear();
        if (checkpoints_.size() == 1 || isEarlyEnough(last.clock)) break;
    }
    lastPiece_ = UINT64_MAX;
    clock_ = checkpoints_.back().clock;
    startGroup();
    group_.restore(checkpoints_.back().group);
}

void Timeline::addCheckpoint() {
    checkpoints_.push_back({clock_, group_.save()});
    lastPiece_ = UINT64_MAX;
    if (checkpoints_.size() > kMostCheckpoints) dropCheckpoint(leastMissed());
    const auto pieces = [&] {
        uint64_t count = 0;
        for (const Checkpoint& checkpoint : checkpoints_) count += checkpoint.pieces.size();
        return count;
    };
    // The oldest span the most time, and so have the most pieces in common.
    while (checkpoints_.size() > 2 && pieces() > mostPieces_) dropCheckpoint(1);
}

// The one that leaves the smallest gap for its age, so that going back costs in proportion to the distance.
size_t Timeline::leastMissed() const {
    const auto cost = [&](size_t index) {
        const uint64_t before = checkpoints_[index - 1].clock.time, after = checkpoints_[index + 1].clock.time;
        return double(after - before) / double(clock_.time - after + kCheckpointSteps);
    };
    size_t found = 1;
    for (size_t index = 2; index + 1 < checkpoints_.size(); ++index)
        if (cost(index) < cost(found)) found = index;
    return found;
}

void Timeline::dropCheckpoint(size_t index) {
    checkpoints_[index - 1].pieces.merge(checkpoints_[index].pieces);  // The older bytes stay.
    checkpoints_.erase(checkpoints_.begin() + ptrdiff_t(index));
}

void Timeline::accesses(const Wave& wave, uint64_t instructionAddress, const Access& access) {
    if (observer_) observer_->accesses(wave, instructionAddress, access);
    if (access.space == MemorySpace::Lds) return;
    lastAccess_ = access;
    lastAccessTime_ = clock_.time;
    if (access.kind == AccessKind::Load) return;
    forLanes(access.lanes, [&](unsigned lane) {
        const uint64_t first = access.addresses[lane] & kAddressMask;
        keepPiece(first / kPieceBytes * kPieceBytes);
        keepPiece((first + access.bytes - 1) / kPieceBytes * kPieceBytes);
    });
}

std::optional<unsigned> Timeline::strayLane() const {
    if (lastAccessTime_ != clock_.time || lastAccess_.isScalar) return std::nullopt;
    for (uint64_t rest = lastAccess_.lanes; rest; rest &= rest - 1) {
        const uint64_t first = lastAccess_.addresses[std::countr_zero(rest)];
        if (!memory_.windowAt(first) || !memory_.windowAt(first + lastAccess_.bytes - 1)) return std::countr_zero(rest);
    }
    return std::nullopt;
}

// Buffers are whole pages, so a piece is all in one.
void Timeline::keepPiece(uint64_t address) {
    if (address == lastPiece_) return;
    const AddressSpace::Window* window = memory_.windowAt(address);
    if (!window) return;
    const auto [piece, isNew] = checkpoints_.back().pieces.try_emplace(address);
    if (isNew) std::memcpy(piece->second.data(), window->bytes + (address - window->address), kPieceBytes);
    lastPiece_ = address;
}

}  // namespace gpuscope::vgpu
