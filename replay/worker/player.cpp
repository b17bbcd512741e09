#include "replay/worker/player.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "replay/worker/cl/cl_state.h"
#include "replay/worker/draws/source_edits.h"
#include "replay/worker/gl/gl_contents.h"
#include "replay/worker/gl/gl_state.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {

using api::Fn;

Player::Player(Request mode, Progress& progress)
    : mode_(std::move(mode)),
      progress_(progress),
      file_(storage::CaptureFile::open(mode_.path)),
      reader_(*file_),
      lookup_(*file_),
      display_(mode_.window) {
    verifier_.enabled = mode_.verify;
    if (mode_.serialise) eventCalls_ = eventCalls();
    // A virtual chip accumulates nothing, and its packets should be those of the program's own lists.
    splitsLists_ =
        !mode_.skipsExecution && file_->database().prepare("SELECT 1 FROM functions WHERE name = 'glAccum'").step();
}

std::vector<uint64_t> Player::eventCalls() const {
    std::vector<uint64_t> calls;
    for (auto rows = file_->database().prepare("SELECT call FROM events ORDER BY id"); rows.step();)
        calls.push_back(rows.get<uint64_t>(0));
    return calls;
}

Player::Process& Player::processOf(const RecordedCall& call) {
    if (recent_.first != call.record.header().thread)
        recent_ = {call.record.header().thread, &processes_.try_emplace(reader_.processOf(call), *this).first->second};
    return *recent_.second;
}

void Player::playTo(uint64_t end, const Observer& observer) {
    std::vector<uint64_t> edited;
    while (reader_.position() < end) {
        const RecordedCall* call = reader_.next();
        if (!call) break;
        progress_.call.store(call->number, std::memory_order_relaxed);
        if (mode_.skipsExecution) markUpload(*call);
        try {
            mode_.edits.empty() ? play(*call, observer)
                                : play(withEdits(*call, reader_, mode_.edits, edited), observer);
        } catch (const NoDevice&) {
            throw;
        } catch (const std::runtime_error& error) {
            verifier_.problem(call->number, fmt::format("{}: {}", reader_.functionName(*call), error.what()));
        }
        if (mode_.serialise) finishAndMark(*call);
    }
    verifier_.report.calls = reader_.position();
}

void Player::play(const RecordedCall& call, const Observer& observer) {
    if (!call.function) throw std::runtime_error("this build of gpuscope does not know the function");
    Process& process = processOf(call);
    if (call.function->has(api::kNotReplayed) || (mode_.skipsDraws && idleWork_.leavesOut(call))) return;
    if (call.function->has(api::kExternal))
        throw std::runtime_error("it uses an object or code that a capture cannot hold");
    switch (call.function->api) {
    case api::Api::Gl:
        if (observer) return observer(call, process.gl, process.cl);
        return splitsLists_ ? process.lists.play(call) : process.gl.play(call);
    case api::Api::Cl: return observer ? observer(call, process.gl, process.cl) : process.cl.play(call);
    case api::Api::Gpuscope: return playOwn(process, call);
    default: return process.gl.playWindowSystem(call);
    }
}

void Player::playOwn(Process& process, const RecordedCall& call) {
    AddressSpace& memory = process.playback.memory;
    const auto data = [&] { return reader_.data(call, call.function->arity - 1, spare_); };
    switch (call.canonical()) {
    case Fn::gpuscopeMapped: return memory.setSize(call.at(0), call.at(1));
    case Fn::gpuscopeUnmapped: return memory.remove(call.at(0));
    case Fn::gpuscopeClientArray: {
        const api::Bytes vertices = data();
        std::ranges::copy(vertices, memory.ownMemory(call.at(0), call.at(1), vertices.size()));
        return;
    }
    case Fn::gpuscopeWritten:
    case Fn::gpuscopeObserved: {
        const bool written = call.canonical() == Fn::gpuscopeWritten;
        if (!written && !verifier_.enabled) return;
        const api::Region region{call.at(1), call.at(2), call.at(3), call.at(4), call.at(5)};
        const api::Bytes bytes = data();
        if (bytes.size() != region.packedBytes() ||
            std::max({region.rowBytes, region.rows, region.slices}) > bytes.size())
            throw std::runtime_error("the program's memory could not be read when it was recorded");
        if (written) return memory.write(call.at(0), region, bytes);
        std::vector<std::byte> recorded(bytes.begin(), bytes.end());
        memory.relocate(recorded);
        const std::optional<ClPlayer::Download> download = process.cl.downloadTo(call.at(0));
        if (download && download->undefined) return;
        return verifier_.compareData(
            download ? download->call : call.number, download ? "the data that was read" : "mapped memory", recorded,
            memory.read(call.at(0), region),
            download ? DataShape{download->element, download->pixelBytes, region.rowBytes} : DataShape{},
            report().sameDriver);
    }
    default:
        if (!process.gl.playOwn(call)) process.cl.playOwn(call);
    }
}

// A virtual chip executes the driver's own shaders for these calls alone.
void Player::markUpload(const RecordedCall& call) {
    static const auto mark = reinterpret_cast<void (*)(bool)>(dlsym(RTLD_DEFAULT, "gpuscopeMarkUpload"));
    const bool uploads = call.function && call.function->event == api::EventKind::Upload;
    if (mark) mark(uploads && std::string_view(reader_.functionName(call)).find("Image") != std::string_view::npos);
}

void Player::finishAndMark(const RecordedCall& call) {
    static const auto mark = reinterpret_cast<void (*)(uint64_t, int64_t)>(dlsym(RTLD_DEFAULT, "gpuscopeMarkCall"));
    const auto event = std::ranges::lower_bound(eventCalls_, call.number);
    const bool isEvent = event != eventCalls_.end() && *event == call.number;
    const bool last = call.number + 1 == std::min(mode_.end, reader_.callCount());
    if (!call.function || (!isEvent && !last && !call.function->has(api::kCompiles))) return;
    if (Process& process = processOf(call); isEvent && call.function->api != api::Api::Cl)
        process.gl.finish();
    else if (isEvent && process.cl.objects().openUserEvents == 0)
        process.cl.finish();
    if (mark) mark(call.number, isEvent ? event - eventCalls_.begin() : -1);
}

RecordedCall Player::lookUp(uint64_t number) {
    lookup_.seek(number);
    const RecordedCall* call = lookup_.next();
    if (!call || !call->function) throw std::runtime_error(fmt::format("call {} cannot be replayed", number));
    return *call;
}

std::pair<GlPlayer&, uint32_t> Player::homeOf(uint64_t call) {
    const RecordedCall found = lookUp(call);
    return {processOf(found).gl, found.record.header().context};
}

EventState Player::state(bool whole) {
    const RecordedCall call = lookUp(reader_.position() - 1);
    Process& process = processOf(call);
    return call.function->api == api::Api::Cl ? clEventState(process.cl, call, lookup_)
                                              : glEventState(process.gl, call, whole);
}

Contents Player::contents(uint64_t eventCall, const ContentsRequest& request) {
    const RecordedCall call = lookUp(eventCall);
    Process& process = processOf(call);
    if (request.resource.starts_with("mem:") || request.resource.starts_with("svm:"))
        return readClContents(process.cl, request);
    return readGlContents(process.gl, call.record.header().context, request);
}

std::vector<ResourceUse> Player::uses() {
    std::vector<ResourceUse> uses;
    for (uint64_t event = 0; const uint64_t call : eventCalls()) {
        playTo(call + 1);
        std::map<std::string, ResourceUse> merged;
        for (const Binding& binding : state(false).bindings) {
            ResourceUse& use = merged.try_emplace(binding.resource.id, binding.resource.id, event).first->second;
            use.reads |= binding.reads;
            use.writes |= binding.writes;
        }
        for (auto& [id, use] : merged) uses.push_back(std::move(use));
        ++event;
    }
    return uses;
}

}  // namespace gpuscope::replay
