#include "inspect/explore/event_briefs.h"

#include <fmt/core.h>

#include <unordered_map>

#include "decode/text.h"
#include "inspect/cancellation.h"

namespace gpuscope::inspect {
namespace {

struct Part {
    const char* parameter;
    const char* before;  // Left out at the start, if it is a comma.
    const char* after = "";
};

constexpr Part kParts[] = {
    {"count", ", "},
    {"instancecount", ", ", " instances"},
    {"drawcount", ", ", " draws"},
    {"width", ", "},
    {"height", "×"},
    {"depth", "×"},
    {"num_groups_x", ", "},
    {"num_groups_y", "×"},
    {"num_groups_z", "×", " groups"},
    {"global_work_size", " "},
    {"region", ", "},
    {"size", ", ", " B"},
};

// A handle is used again once its kernel is released, so each name goes with the call that made it.
class KernelNames {
public:
    KernelNames(const Session& session, replay::CallReader& reader) {
        auto rows =
            session.file().database().prepare("SELECT process, name, call FROM resources WHERE kind = 'kernel'");
        while (rows.step() && names_.size() < kMaxBriefedEvents) {
            throwIfCancelled();
            reader.seek(rows.get<uint64_t>(2));
            const replay::RecordedCall* call = reader.next();
            const int name = call && call->function ? call->function->indexOf("kernel_name") : -1;
            names_[{rows.get<uint32_t>(0), rows.get<uint64_t>(1), rows.get<uint64_t>(2)}] =
                name < 0 ? "" : reader.text(*call, size_t(name)).substr(0, 200).c_str();
        }
    }

    std::string at(uint32_t process, uint64_t handle, uint64_t call) const {
        auto found = names_.lower_bound({process, handle, call});
        if (found == names_.begin()) return {};
        const auto& [key, name] = *--found;
        return std::get<0>(key) == process && std::get<1>(key) == handle ? name : std::string();
    }

private:
    std::map<std::tuple<uint32_t, uint64_t, uint64_t>, std::string> names_;
};

// "64×64" for "{64, 64}"; nothing for what is neither a number nor a list of them.
std::string sizesIn(std::string_view argument) {
    if (argument.find_first_not_of("0123456789{}, ") != argument.npos) return {};
    std::string sizes;
    for (char letter : argument) sizes += letter == ',' ? "×" : std::string(decode::text::isDigit(letter), letter);
    return sizes;
}

std::string briefOf(const replay::RecordedCall& call, CallPrinter& printer, const KernelNames& kernels) {
    std::string brief, argument;
    if (const int kernel = call.function->indexOf("kernel"); kernel >= 0) {
        brief = kernels.at(printer.reader().processOf(call), call.at(size_t(kernel)), call.number);
        if (brief.empty()) return brief;
    }
    for (const Part& part : kParts) {
        const int index = call.function->indexOf(part.parameter);
        if (index < 0) continue;
        argument.clear();
        printer.appendArgument(argument, call, size_t(index));
        const std::string sizes = sizesIn(argument);
        if (sizes.empty() || (brief.empty() && part.before[0] != ',')) continue;
        brief += (brief.empty() ? "" : part.before) + sizes + part.after;
    }
    if (const int level = call.function->indexOf("level"); level >= 0 && call.at(size_t(level)))
        brief += fmt::format(" mip {}", call.at(size_t(level)));
    return brief;
}

}  // namespace

void addBriefs(Outline& outline, const Session& session, CallPrinter& printer) {
    replay::CallReader& reader = printer.reader();
    const KernelNames kernels(session, reader);
    std::unordered_map<std::string, uint32_t> indexes{{"", 0}};
    const size_t count = std::min(outline.events.size(), kMaxBriefedEvents);
    for (size_t id = 0; id < count; ++id) {
        throwIfCancelled(id, count);
        Outline::Entry& entry = outline.events[id];
        // Seeking starts at the head of a chunk, which costs more than reading on to an event that is near.
        if (entry.call - reader.position() > 1000) reader.seek(entry.call);
        const replay::RecordedCall* call = reader.next();
        while (call && call->number < entry.call) call = reader.next();
        if (!call || !call->function) continue;
        const auto [known, isNew] = indexes.emplace(briefOf(*call, printer, kernels), outline.briefs.size());
        if (isNew) outline.briefs.push_back(known->first);
        entry.brief = known->second;
    }
}

}  // namespace gpuscope::inspect
