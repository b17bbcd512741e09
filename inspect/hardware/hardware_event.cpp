#include "inspect/hardware/hardware_event.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>

#include "decode/packets/packet_walker.h"

namespace gpuscope::inspect {
namespace {

using decode::LaunchKind;
using decode::RegisterState;

constexpr uint64_t kCheckpointInterval = 64;

struct RingState {
    uint32_t context;
    RegisterState now;
    RegisterState atLastDraw;
};

// The registers stay as a submission leaves them. Once another context has used the ring, nothing of them can be relied
// on, so they count as unknown.
using Rings = std::map<decode::Ring, RingState>;

struct Words {
    std::vector<CommandBuffer> buffers;
    std::deque<decode::PacketWalker> walkers;
};

// Most submissions read no memory as they are walked, and finding theirs costs more than the walk.
class MemoryOnDemand : public decode::GpuMemory {
public:
    MemoryOnDemand(const RunData& data, const Submission& submission) : data_(data), submission_(submission) {}

    const std::shared_ptr<const SubmissionMemory>& get() const {
        if (!memory_) memory_ = data_.memoryAt(submission_);
        return memory_;
    }
    size_t read(decode::GpuAddress address, std::span<std::byte> out) const override {
        return get()->read(address, out);
    }

private:
    const RunData& data_;
    const Submission& submission_;
    mutable std::shared_ptr<const SubmissionMemory> memory_;
};

void requireWithinLimits(size_t packets, size_t words) {
    if (packets <= size_t{8} << 20 && words <= 2 * decode::kMaxFollowedWords) return;
    throw std::runtime_error(
        "there are more than 8 million packets or 512 MiB of them, which is the limit for showing them at once");
}

// Runs the buffers on `ring`. With an event, adds the packets and draws to it and to its last submission.
void walk(Words& words, const Submission& submission, const decode::GpuMemory* memory, RingState& ring,
          bool runsPreamble, HardwareEvent* event) {
    decode::PacketId id{uint32_t(submission.number), 0};
    for (const CommandBuffer& buffer : words.buffers) {
        const bool skipped = buffer.isPreamble && !runsPreamble;
        decode::PacketWalker& walker =
            words.walkers.emplace_back(ring.now.generation(), submission.ring, buffer.words, buffer.address, memory);
        for (; const auto packet = walker.next(); ++id.packet) {
            if (event) requireWithinLimits(id.packet, 0);
            if (event) event->submissions.back().packets.push_back({.packet = *packet, .skipped = skipped});
            if (skipped) continue;
            ring.now.apply(*packet, id, memory);
            const auto kind = decode::launchKind(*packet);
            if (!kind) continue;
            if (event && event->draws.size() == kMaxDrawsKept) {
                ++event->drawsLeftOut;
            } else if (event) {
                EventSubmission& holder = event->submissions.back();
                holder.packets.back().draw = uint32_t(event->draws.size());
                event->draws.push_back(
                    {decode::hardwareDraw(*packet, *kind, ring.now), id, false, holder.memory, ring.atLastDraw});
            }
            ring.atLastDraw = ring.now;
        }
    }
}

// A radeon submission has one command buffer, so offsets in it are all that is needed.
void attachRelocations(EventSubmission& submission) {
    std::ranges::sort(submission.relocations, {}, &decode::Relocation::word);
    uint32_t next = 0;
    for (EventPacket& entry : submission.packets) {
        const size_t end = entry.packet.offset / 4 + entry.packet.words.size();
        entry.firstRelocation = next;
        while (next < submission.relocations.size() && submission.relocations[next].word < end) ++next;
        entry.relocationCount = next - entry.firstRelocation;
    }
}

// No API primitive is a rectangle list, and drivers draw their blits as one. Their own dispatches come before the
// application's.
void markApplicationDraws(std::vector<EventDraw>& draws, LaunchKind asked) {
    for (auto draw = draws.rbegin(); draw != draws.rend(); ++draw) {
        draw->byApplication = draw->hardware.kind == asked && draw->hardware.primitive != "DI_PT_RECTLIST";
        if (draw->byApplication && asked == LaunchKind::Dispatch) return;
    }
}

}  // namespace

struct HardwareRun::State {
    const RunData& data;
    // The rings as they are before the submission of each number.
    std::map<uint64_t, Rings> checkpoints{{0, {}}};

    void run(const Submission& submission, Rings& rings, HardwareEvent* event) const {
        const decode::Generation generation = data.chip().generation;
        const MemoryOnDemand memory(data, submission);
        const auto words = std::make_shared<Words>(Words{data.commandBuffers(submission)});
        if (event) event->submissions.push_back({.submission = submission, .memory = memory.get(), .words = words});
        if (submission.usesRelocations && !words->buffers.empty()) {
            std::vector<uint32_t>& written = words->buffers.back().words;
            auto relocated = decode::relocate(generation, submission.ring, written, memory.get()->listedAddresses());
            written = std::move(relocated.words);
            if (event) event->submissions.back().relocations = std::move(relocated.relocations);
            if (event) event->submissions.back().relocationFaults = std::move(relocated.faults);
        }
        const auto found = rings.find(submission.ring);
        const bool switches = found == rings.end() || found->second.context != submission.context;
        RingState ring = switches ? RingState{submission.context, RegisterState(generation), RegisterState(generation)}
                                  : found->second;
        walk(*words, submission, &memory, ring, switches, event);
        if (submission.state != SubmissionState::Refused) rings.insert_or_assign(submission.ring, std::move(ring));
        if (event) attachRelocations(event->submissions.back());
    }

    Rings before(uint64_t number) {
        auto [next, rings] = *std::prev(checkpoints.upper_bound(number));
        for (uint64_t each = next; each < number; ++each) {
            run(data.submissions()[each], rings, nullptr);
            if ((each + 1) % kCheckpointInterval == 0) checkpoints.emplace(each + 1, rings);
        }
        return rings;
    }
};

HardwareRun::HardwareRun(const RunData& data) : state_(std::make_unique<State>(State{data})) {}
HardwareRun::~HardwareRun() = default;

HardwareEvent HardwareRun::event(storage::EventId event, std::optional<LaunchKind> asked) {
    HardwareEvent decoded = submissions(state_->data.submissionsOf(event), asked);
    decoded.isOfEvent = true;
    return decoded;
}

HardwareEvent HardwareRun::submissions(std::span<const Submission> submissions, std::optional<LaunchKind> asked) {
    HardwareEvent event{state_->data.chip()};
    if (submissions.empty()) return event;
    Rings rings = state_->before(submissions.front().number);
    for (size_t packets = 0, words = 0; const Submission& submission : submissions) {
        state_->run(submission, rings, &event);
        for (const EventPacket& entry : event.submissions.back().packets) words += entry.packet.words.size();
        requireWithinLimits(packets += event.submissions.back().packets.size(), words);
    }
    if (asked) markApplicationDraws(event.draws, *asked);

    // Events are mostly visited in order, so the last place is kept too.
    if (const uint64_t first = submissions.front().number; first % kCheckpointInterval != 0)
        state_->checkpoints.erase(first);
    state_->checkpoints.emplace(submissions.back().number + 1, std::move(rings));
    return event;
}

HardwareEvent decodeDump(const decode::Chip& chip, decode::Ring ring, std::vector<uint32_t> words) {
    const auto kept = std::make_shared<Words>();
    kept->buffers.push_back({.words = std::move(words)});
    HardwareEvent event{chip};
    const Submission submission{.ring = ring};
    event.submissions.push_back({.submission = submission, .words = kept});
    RingState state{0, RegisterState(chip.generation), RegisterState(chip.generation)};
    walk(*kept, submission, nullptr, state, true, &event);
    return event;
}

std::vector<ShownRegister> EventDraw::registers() const {
    const std::vector<decode::SetRegister> known = hardware.registers.all();
    std::vector<ShownRegister> shown;
    // By runs, so that the words of a resource are seen together.
    while (shown.size() < known.size()) {
        const uint32_t first = known[shown.size()].offset;
        std::vector<uint32_t> values;
        for (size_t next = shown.size(); next < known.size() && known[next].offset == first + 4 * values.size();
             ++next) {
            values.push_back(known[next].value);
        }
        for (decode::DecodedWord& word : hardware.registers.table().decodeRun(first, values)) {
            const decode::SetRegister& set = known[shown.size()];
            shown.push_back({std::move(word), set.setBy, previous.value(set.offset)});
        }
    }
    return shown;
}

bool HardwareEvent::hasFault() const {
    const auto isFaulty = [](const EventPacket& entry) { return entry.packet.fault != decode::PacketFault::None; };
    return std::ranges::any_of(submissions, [&](const EventSubmission& each) {
        return !each.relocationFaults.empty() || std::ranges::any_of(each.packets, isFaulty);
    });
}

std::optional<uint32_t> HardwareEvent::mainDraw() const {
    if (draws.empty()) return std::nullopt;
    const auto found = std::ranges::find_if(draws, &EventDraw::byApplication);
    return uint32_t(found == draws.end() ? draws.size() - 1 : size_t(found - draws.begin()));
}

const EventDraw& HardwareEvent::draw(std::optional<uint32_t> index) const {
    if (draws.empty()) {
        throw std::runtime_error(fmt::format("these packets make no draw or dispatch on {}", chip.name));
    }
    if (index >= draws.size()) {
        throw std::runtime_error(fmt::format("there is no hardware draw {}; on {} these packets make 0 to {}", *index,
                                             chip.name, draws.size() - 1));
    }
    return draws[index ? *index : *mainDraw()];
}

const EventPacket* HardwareEvent::packet(decode::PacketId id) const {
    for (const EventSubmission& each : submissions) {
        if (each.submission.number == id.submission && id.packet < each.packets.size()) return &each.packets[id.packet];
    }
    return nullptr;
}

}  // namespace gpuscope::inspect
