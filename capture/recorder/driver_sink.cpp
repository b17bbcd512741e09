#include "capture/recorder/driver_sink.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "capture/guest/drm/messages.h"
#include "capture/recorder/call_sink.h"

namespace gpuscope::capture {
namespace {

constexpr const char* kRings[] = {"graphics", "compute", "dma"};
constexpr const char* kRoles[] = {"main", "preamble", "constant engine", "reached"};
constexpr size_t kLargestText = size_t{64} << 20;

void require(bool condition) {
    if (!condition) throw std::runtime_error("the program damaged a message of the DRM hook");
}

// Takes a T off the front.
template <class T>
T take(Bytes& bytes) {
    T value;
    require(bytes.size() >= sizeof value);
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes = bytes.subspan(sizeof value);
    return value;
}

template <size_t N>
std::string_view textOf(const char (&field)[N]) {
    return {field, strnlen(field, N)};
}

struct Process {
    struct Extent {
        int64_t buffer;
        uint64_t offset, size;
        storage::BlobId blob;
    };
    struct InFlight {
        int64_t row;
        uint64_t sequence;
    };

    std::unordered_map<uint64_t, int64_t> rows;  // Of devices, buffers and live mappings, by the hook's numbers.

    // For the next submission.
    std::vector<Extent> extents;
    std::vector<std::byte> words;
    std::vector<std::pair<drm::CommandBuffer, storage::BlobId>> commandBuffers;

    std::map<uint64_t, std::pair<int64_t, drm::Queue>> inKernel;  // Submissions whose ioctl has not returned.
    std::map<drm::Queue, std::deque<InFlight>> inFlight;
    int64_t waiting = 0;

    // 0 for a number that the process never announced.
    int64_t rowOf(uint64_t number) const {
        const auto found = rows.find(number);
        return found == rows.end() ? 0 : found->second;
    }
};

class DriverSink : public Sink {
public:
    DriverSink(storage::CaptureFile& file, storage::RunId run, int errorFile, CallSink* calls)
        : file_(file), run_(run), errorFile_(errorFile), calls_(calls) {}

    void receive(const Sender& sender, const Message& message) override {
        if (message.kind != MessageKind::Driver) return;
        using namespace drm;
        dispatch<Memory, Words, CommandBuffer, Submit, Submitted, Wait, Completed, Mark, Buffer, BufferUse, Mapped,
                 Unmapped, Device, Lost>(processes_[sender.process], message.payload);
    }

    void ended(const Sender& sender) override {
        Process& process = processes_[sender.process];
        for (const auto& [number, submission] : process.inKernel) markUnfinished_.run(submission.first);
        if (process.waiting > 0) giveUpInFlight(process, std::nullopt);
        processes_.erase(sender.process);
        struct stat status{};
        if (errorFile_ >= 0 && fstat(errorFile_, &status) == 0) storeOutput(status.st_size, std::nullopt, std::nullopt);
    }

private:
    template <class... T>
    void dispatch(Process& process, Bytes payload) {
        const auto kind = take<drm::Kind>(payload);
        const auto handleIfKind = [&]<class One>() {
            if (kind != One::kKind) return false;
            const One fixed = take<One>(payload);
            if constexpr (requires { handle(process, fixed, payload); })
                handle(process, fixed, payload);
            else
                handle(process, fixed);
            return true;
        };
        require((handleIfKind.template operator()<T>() || ...));
    }

    void handle(Process& process, const drm::Device& device) {
        database()
            .prepare("INSERT INTO gpus VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
            .run(run_, textOf(device.driver), textOf(device.description), device.pciId, device.family,
                 device.externalRevision, device.gbAddrConfig, device.tilingConfig, device.mcArbRamcfg,
                 Bytes(std::as_bytes(std::span(device.tileModes))));
        process.rows[device.device] = database().lastInsertedId();
    }

    void handle(Process& process, const drm::Buffer& buffer) {
        addBuffer_.run(process.rowOf(buffer.device), buffer.size, buffer.inVram != 0, buffer.alwaysResident != 0);
        process.rows[buffer.buffer] = database().lastInsertedId();
    }

    void handle(Process& process, const drm::BufferUse& use) {
        useBuffer_.run(use.mappedByProgram != 0, use.copied != 0, process.rowOf(use.buffer));
    }

    void handle(Process& process, const drm::Mapped& mapped) {
        addMapping_.run(process.rowOf(mapped.device), mapped.address, mapped.size, process.rowOf(mapped.buffer),
                        mapped.offset, mapped.sparse != 0, nextSubmission_);
        process.rows[mapped.mapping] = database().lastInsertedId();
    }

    void handle(Process& process, const drm::Unmapped& unmapped) {
        endMapping_.run(nextSubmission_, process.rowOf(unmapped.mapping));
        process.rows.erase(unmapped.mapping);
    }

    void handle(Process& process, const drm::Memory& memory, Bytes pages) {
        require(pages.size() <= drm::kLargestExtent);
        process.extents.push_back(
            {process.rowOf(memory.buffer), memory.offset, pages.size(), file_.blobs().put(pages)});
    }

    static void handle(Process& process, const drm::Words& /*unused*/, Bytes words) {
        require(process.words.size() + words.size() <= storage::kLargestPacked);
        process.words.insert(process.words.end(), words.begin(), words.end());
    }

    void handle(Process& process, const drm::CommandBuffer& buffer) {
        require(size_t(buffer.role) < std::size(kRoles));
        process.commandBuffers.emplace_back(buffer, file_.blobs().put(process.words));
        process.words.clear();
    }

    void handle(Process& process, const drm::Submit& submit, Bytes listed) {
        require(size_t(submit.queue.ring) < std::size(kRings));
        std::vector<int64_t> buffers;
        while (!listed.empty()) buffers.push_back(process.rowOf(take<uint64_t>(listed)));
        addSubmission_.run(run_, process.rowOf(submit.queue.device), submit.queue.context,
                           kRings[size_t(submit.queue.ring)], submit.usesRelocations != 0,
                           file_.blobs().put(std::as_bytes(std::span(buffers))));
        const int64_t row = database().lastInsertedId();
        nextSubmission_ = row + 1;
        for (size_t position = 0; const auto& [buffer, blob] : process.commandBuffers) {
            addCommandBuffer_.run(row, position++, kRoles[size_t(buffer.role)], buffer.address, blob);
        }
        for (const auto& extent : process.extents)
            addMemory_.run(extent.buffer, row, extent.offset, extent.size, extent.blob);
        process.commandBuffers.clear();
        process.extents.clear();
        process.inKernel[submit.submission] = {row, submit.queue};
    }

    void handle(Process& process, const drm::Submitted& submitted) {
        const auto node = process.inKernel.extract(submitted.submission);
        if (!node) return;
        const auto& [row, queue] = node.mapped();
        if (!submitted.error) return process.inFlight[queue].push_back({row, submitted.sequence});
        database().prepare("UPDATE submissions SET error = ? WHERE id = ?").run(submitted.error, row);
        markLatestEvent();  // Mesa ends the program before the event is finished.
    }

    static void handle(Process& process, const drm::Wait& wait) { process.waiting += wait.change > 0 ? 1 : -1; }

    static void handle(Process& process, const drm::Completed& completed) {
        auto& queue = process.inFlight[completed.queue];
        while (!queue.empty() && queue.front().sequence <= completed.sequence) queue.pop_front();
    }

    void handle(Process& process, const drm::Lost& lost) { giveUpInFlight(process, lost.device); }

    void markLatestEvent() {
        if (const auto latest = calls_ ? calls_->latestEvent() : std::nullopt)
            markUpToHere({latest->first, latest->second});
    }

    void handle(Process& /*process*/, const drm::Mark& mark) {
        mark.call == drm::Mark::kLatestEvent ? markLatestEvent() : markUpToHere(mark);
    }

    void markUpToHere(const drm::Mark& mark) {
        const auto event = mark.event < 0 ? std::nullopt : std::optional(mark.event);
        if (firstUnmarked_ != nextSubmission_) mark_.run(mark.call, event, firstUnmarked_, run_);
        firstUnmarked_ = nextSubmission_;
        if (errorFile_ >= 0) storeOutput(mark.errorOffset, mark.call, event);
    }

    void giveUpInFlight(Process& process, std::optional<uint64_t> device) {
        for (auto& [queue, submissions] : process.inFlight) {
            if (device && queue.device != *device) continue;
            for (const Process::InFlight& submission : submissions) markUnfinished_.run(submission.row);
            submissions.clear();
        }
    }

    void storeOutput(off_t end, std::optional<uint64_t> call, std::optional<int64_t> event) {
        std::vector<std::byte> text;
        while (outputStored_ < end) {
            text.resize(std::min<size_t>(end - outputStored_, kLargestText));
            const ssize_t size = pread(errorFile_, text.data(), text.size(), outputStored_);
            if (size <= 0) return;
            addOutput_.run(run_, call, event, file_.blobs().put(std::span(text).first(size)));
            outputStored_ += size;
        }
    }

    const storage::Database& database() const { return file_.database(); }

    storage::CaptureFile& file_;
    storage::RunId run_;
    int errorFile_;
    CallSink* calls_;
    off_t outputStored_ = 0;
    std::map<uint32_t, Process> processes_;
    // At least: another run may be added at the same time, and take ids in between.
    int64_t nextSubmission_ = database().value<int64_t>("SELECT max(id) + 1 FROM submissions").value_or(0);
    int64_t firstUnmarked_ = nextSubmission_;

    storage::Statement addBuffer_ = database().prepare("INSERT INTO gpu_buffers VALUES (NULL, ?, ?, ?, ?, 0, 0)");
    storage::Statement useBuffer_ =
        database().prepare("UPDATE gpu_buffers SET cpu_mapped = ?, copied = ? WHERE id = ?");
    storage::Statement addMapping_ =
        database().prepare("INSERT INTO gpu_mappings VALUES (NULL, ?, ?, ?, nullif(?, 0), ?, ?, ?, NULL)");
    storage::Statement endMapping_ = database().prepare("UPDATE gpu_mappings SET end_submission = ? WHERE id = ?");
    storage::Statement addMemory_ = database().prepare("INSERT OR REPLACE INTO gpu_memory VALUES (?, ?, ?, ?, ?)");
    storage::Statement addSubmission_ = database().prepare(
        "INSERT INTO submissions VALUES ((SELECT coalesce(max(id) + 1, 0) FROM submissions), ?, ?, ?, ?, ?, ?, NULL, "
        "NULL, 0, 0)");
    storage::Statement addCommandBuffer_ = database().prepare("INSERT INTO command_buffers VALUES (?, ?, ?, ?, ?)");
    storage::Statement mark_ =
        database().prepare("UPDATE submissions SET call = ?, event = ? WHERE id >= ? AND run = ?");
    storage::Statement markUnfinished_ = database().prepare("UPDATE submissions SET unfinished = 1 WHERE id = ?");
    storage::Statement addOutput_ = database().prepare("INSERT INTO driver_output VALUES (?, ?, ?, ?)");
};

}  // namespace

std::unique_ptr<Sink> makeDriverSink(storage::CaptureFile& file, storage::RunId run, int errorFile, CallSink* calls) {
    return std::make_unique<DriverSink>(file, run, errorFile, calls);
}

}  // namespace gpuscope::capture
