#include "inspect/explore/shown_bytes.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "inspect/explore/texture_view.h"
#include "inspect/resources/radeon_run.h"

namespace gpuscope::inspect {

void ShownBytes::compareWith(const ShownBytes& earlier) {
    before = earlier.bytes.first(std::min(earlier.bytes.size(), bytes.size()));
    keepers.insert(keepers.end(), earlier.keepers.begin(), earlier.keepers.end());
    for (size_t index = before.size(); index-- > 0;) {
        if (!changed(index)) continue;
        ++changes;
        firstChange = index;
    }
}

bool ShownBytes::knows(size_t index) const { return origins.empty() || isKnown(origins[index]); }

bool ShownBytes::looksLikeFloats() const {
    int balance = 0;
    for (size_t at = 0; at + 4 <= std::min<size_t>(bytes.size(), 4096); at += 4) {
        float number = 0;
        std::memcpy(&number, &bytes[at], sizeof number);
        if (number != 0) balance += std::abs(number) > 1e-6F && std::abs(number) < 1e7F ? 1 : -8;
    }
    return balance > 0;
}

ShownBytes bufferBytes(Session& session, EventId event, const std::string& resource, When when) {
    const auto contents = session.contents(event, {resource}, when);
    return {.bytes = contents->bytes,
            .keepers = {contents},
            .about = fmt::format("{}, {} the event, on this machine's driver", resource,
                                 when == When::After ? "after" : "before")};
}

std::shared_ptr<const TextureMemory> textureMemory(Explorer* explorer, const EventReport& report, size_t texture,
                                                   When when) {
    if (report.dumpedSurface) return report.dumpedSurface;
    return std::make_shared<TextureMemory>(loadMemory(explorer->session(), report.selection.event,
                                                      report.textures[texture],
                                                      explorer->memoryAt(report.selection).get(), when));
}

ShownBytes textureBytes(const std::shared_ptr<const TextureMemory>& memory) {
    return {.bytes = memory->bytes,
            .origins = memory->origins,
            .counts = memory->counts,
            .keepers = {memory},
            .about = "in the order of their addresses"};
}

ShownBytes runBytes(Explorer& explorer, const EventReport& report, decode::GpuAddress address) {
    constexpr uint64_t kReach = 128 << 10;
    const RadeonRun* run = explorer.radeonRun(report.selection.run);
    std::vector<Submission> submissions;
    if (report.draw)
        submissions = {
            explorer.submission(report.selection.run, report.hardware->draws[*report.draw].packet.submission)};
    if (report.hardware)
        for (const EventSubmission& each : report.hardware->submissions) submissions.push_back(each.submission);
    for (const Submission& submission : submissions) {
        const std::unique_ptr<SubmissionMemory> memory = run->data().memoryAt(submission);
        const std::optional<BufferMapping> mapping = memory->mappingAt(address);
        if (!mapping) continue;
        const uint64_t inside = uint64_t(address) - uint64_t(mapping->address);
        const uint64_t first = (inside - std::min(inside, kReach)) / 16 * 16,
                       size = std::min(mapping->size - first, 2 * kReach);
        const auto read = std::make_shared<TextureMemory>(
            TextureMemory{std::vector<std::byte>(size), std::vector(size, ByteOrigin::Unknown)});
        for (uint64_t at = 0; at < size;) {
            const size_t known = memory->read(mapping->address + first + at, std::span(read->bytes).subspan(at));
            std::fill_n(&read->origins[at], known, ByteOrigin(mapping->origin));
            at = (at + known) / 4 * 4 + 4;
        }
        for (ByteOrigin origin : read->origins) ++read->counts[size_t(origin)];
        ShownBytes shown = textureBytes(read);
        shown.start = uint64_t(mapping->address) + first;
        shown.about =
            fmt::format("as submission {} found it; in a buffer of {} bytes at {:#x}, in {}", submission.number,
                        mapping->size, uint64_t(mapping->address), mapping->inVram ? "VRAM" : "GTT");
        return shown;
    }
    throw std::runtime_error(fmt::format("nothing is mapped at {:#x} for this event", uint64_t(address)));
}

}  // namespace gpuscope::inspect
