#include "inspect/runs/run_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "decode/chips/identify.h"
#include "decode/chips/virtual_device.h"
#include "inspect/runs/memory_history.h"

namespace gpuscope::inspect {
namespace {

template <class T>
std::vector<T> itemsOf(storage::Bytes bytes) {
    std::vector<T> items(bytes.size() / sizeof(T));
    std::ranges::copy(bytes.first(items.size() * sizeof(T)), std::as_writable_bytes(std::span(items)).begin());
    return items;
}

struct Gpu {
    decode::Chip chip;
    bool isVirtual;
};

// Of the device that was used most, where a program opened several.
std::optional<Gpu> gpuOf(storage::CaptureFile& file, storage::RunId run) {
    auto row = file.database().query(
        "SELECT description, pci_id, family, external_revision, gb_addr_config, tiling_config, mc_arb_ramcfg, "
        "tile_modes"
        " FROM gpus WHERE run = ? ORDER BY (SELECT count(*) FROM submissions WHERE gpu = gpus.id) DESC",
        run);
    if (!row.step()) return std::nullopt;
    decode::DeviceReport report{row.get<uint32_t>(1), row.get<uint32_t>(2), row.get<uint32_t>(3),
                                row.get<uint32_t>(4), row.get<uint32_t>(5), row.get<uint32_t>(6)};
    const auto modes = itemsOf<uint32_t>(row.get<storage::Bytes>(7));
    std::copy_n(modes.begin(), std::min(modes.size(), report.tileModes.size()), report.tileModes.begin());
    const auto chip = decode::identifyChip(report);
    if (!chip) return std::nullopt;
    return Gpu{*chip, row.get<std::string_view>(0) == decode::kVirtualDescription};
}

Gpu requireGpu(storage::CaptureFile& file, storage::RunId run) {
    if (const auto gpu = gpuOf(file, run)) return *gpu;
    // A run that made no buffer still names its chip.
    const auto name = file.database().value<std::string>("SELECT chip FROM runs WHERE id = ?", run);
    if (name) return {decode::chipNamed(*name), true};
    throw std::runtime_error(
        fmt::format("run {} was not on a Radeon that gpuscope knows; add one with 'gpuscope replay {} --gpu CHIP'",
                    int64_t(run), file.path()));
}

}  // namespace

struct RunData::State {
    struct Row {
        int64_t id, gpu;
        storage::BlobId buffers;
    };

    State(storage::CaptureFile& capture, storage::RunId run)
        : file(capture), gpu(requireGpu(capture, run)), memory(capture, run, gpu.isVirtual) {}

    storage::CaptureFile& file;
    Gpu gpu;
    MemoryHistory memory;
    std::vector<Submission> submissions;
    std::vector<Row> rows;
    std::unordered_map<storage::EventId, std::pair<size_t, size_t>> rangeOfEvent;
};

RunData::RunData(storage::CaptureFile& file, storage::RunId run) : state_(std::make_unique<State>(file, run)) {
    auto rows = file.database().query(
        "SELECT id, gpu, buffers, call, event, ring, context, relocated, error, unfinished FROM submissions"
        " WHERE run = ? ORDER BY id",
        run);
    std::map<std::pair<int64_t, uint32_t>, uint32_t> contexts;  // The kernel numbers each device's from the start.
    while (rows.step()) {
        const State::Row row{rows.get<int64_t>(0), rows.get<int64_t>(1), rows.get<storage::BlobId>(2)};
        const auto ring = rows.get<std::string_view>(5);
        const int error = rows.get<int>(8);
        const Submission submission{
            .number = state_->rows.size(),
            .call = rows.get<std::optional<storage::CallId>>(3),
            .event = rows.get<std::optional<storage::EventId>>(4),
            .ring = ring == "dma"       ? decode::Ring::Dma
                    : ring == "compute" ? decode::Ring::Compute
                                        : decode::Ring::Graphics,
            .context = contexts.try_emplace({row.gpu, rows.get<uint32_t>(6)}, contexts.size()).first->second,
            .usesRelocations = rows.get<bool>(7),
            .state = error               ? SubmissionState::Refused
                     : rows.get<bool>(9) ? SubmissionState::Unfinished
                                         : SubmissionState::Accepted,
            .error = error};
        if (submission.event) {
            auto& range = state_->rangeOfEvent.try_emplace(*submission.event, submission.number, 0).first->second;
            range.second = submission.number + 1 - range.first;
        }
        state_->rows.push_back(row);
        state_->submissions.push_back(submission);
    }
}

RunData::~RunData() = default;

const decode::Chip& RunData::chip() const { return state_->gpu.chip; }
bool RunData::isVirtual() const { return state_->gpu.isVirtual; }
std::span<const Submission> RunData::submissions() const { return state_->submissions; }

std::span<const Submission> RunData::submissionsOf(storage::EventId event) const {
    const auto found = state_->rangeOfEvent.find(event);
    if (found == state_->rangeOfEvent.end()) return {};
    return submissions().subspan(found->second.first, found->second.second);
}

std::vector<CommandBuffer> RunData::commandBuffers(const Submission& submission) const {
    auto rows = state_->file.database().query(
        "SELECT address, blob, role FROM command_buffers WHERE submission = ? AND role != 'reached' ORDER BY position",
        state_->rows.at(submission.number).id);
    std::vector<CommandBuffer> buffers;
    for (size_t words = 0; rows.step(); words += buffers.back().words.size()) {
        if (words > decode::kMaxFollowedWords)
            throw std::runtime_error("a submission has more than 256 MiB of commands, which is the limit");
        const auto role = rows.get<std::string_view>(2);
        buffers.push_back({rows.get<decode::GpuAddress>(0),
                           itemsOf<uint32_t>(state_->file.blobs().get(rows.get<storage::BlobId>(1))),
                           role == "preamble"});
    }
    return buffers;
}

std::unique_ptr<SubmissionMemory> RunData::memoryAt(const Submission& submission) const {
    const State::Row& row = state_->rows.at(submission.number);
    return state_->memory.at(row.id, row.gpu, itemsOf<int64_t>(state_->file.blobs().get(row.buffers)));
}

std::vector<DriverOutput> driverOutput(storage::CaptureFile& file, storage::RunId run) {
    auto rows = file.database().query("SELECT call, event, blob FROM driver_output WHERE run = ? ORDER BY rowid", run);
    std::vector<DriverOutput> outputs;
    for (size_t bytes = 0; rows.step(); bytes += outputs.back().text.size()) {
        if (bytes > size_t{1} << 30)
            throw std::runtime_error("the driver printed more than 1 GiB in this run, which is the limit");
        const std::vector<std::byte> text = file.blobs().get(rows.get<storage::BlobId>(2));
        outputs.push_back({rows.get<std::optional<storage::CallId>>(0),
                           rows.get<std::optional<storage::EventId>>(1),
                           {reinterpret_cast<const char*>(text.data()), text.size()}});
    }
    return outputs;
}

void nameChipOfRun(storage::CaptureFile& file, storage::RunId run) {
    if (const auto gpu = gpuOf(file, run)) {
        file.database().prepare("UPDATE runs SET chip = ? WHERE id = ?").run(gpu->chip.name, run);
    }
}

}  // namespace gpuscope::inspect
