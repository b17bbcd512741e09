#include "inspect/explore/event_briefs.h"

#include <fmt/core.h>

#include <unordered_map>

#include "decode/text.h"
#include "inspect/cancellation.h"

namespace gpuscope::inspect {
namespace {

constexpr size_t kLongestName = 200;
// Seeking starts at the head of a chunk, which costs more than reading on over this many calls.
constexpr uint64_t kMostCallsReadOn = 1000;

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
        while (rows.step()) {
            throwIfCancelled();
            reader.seek(rows.get<uint64_t>(2));
            const replay::RecordedCall* call = reader.next();
            const int name = call && call->function ? call->function->indexOf("kernel_name") : -1;
            names_[{rows.get<uint32_t>(0), rows.get<uint64_t>(1), rows.get<uint64_t>(2)}] =
                name < 0 ? "" : reader.text(*call, size_t(name)).substr(0, kLongestName).c_str();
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

// Where a function has the parameters that a brief is made of.
struct Recipe {
    explicit Recipe(const api::Function& function)
        : kernel(function.indexOf("kernel")), level(function.indexOf("level")) {
        for (const Part& part : kParts)
            if (const int index = function.indexOf(part.parameter); index >= 0) parts.emplace_back(part, size_t(index));
    }

    int kernel, level;
    std::vector<std::pair<Part, size_t>> parts;
};

std::string briefOf(const replay::RecordedCall& call, const Recipe& recipe, CallPrinter& printer,
                    const KernelNames& kernels) {
    std::string brief, argument;
    if (recipe.kernel >= 0) {
        brief = kernels.at(printer.reader().processOf(call), call.at(size_t(recipe.kernel)), call.number);
        if (brief.empty()) return brief;
    }
    for (const auto& [part, index] : recipe.parts) {
        argument.clear();
        printer.appendArgument(argument, call, index);
        const std::string sizes = sizesIn(argument);
        if (sizes.empty() || (brief.empty() && part.before[0] != ',')) continue;
        brief += (brief.empty() ? "" : part.before) + sizes + part.after;
    }
    if (const uint64_t level = recipe.level < 0 ? 0 : call.at(size_t(recipe.level)))
        brief += fmt::format(" mip {}", level);
    return brief;
}

}  // namespace

void addBriefs(Outline& outline, const Session& session, CallPrinter& printer) {
    replay::CallReader& reader = printer.reader();
    const KernelNames kernels(session, reader);
    std::unordered_map<std::string, uint32_t> indexes{{"", 0}};
    std::unordered_map<const api::Function*, Recipe> recipes;
    const size_t count = outline.events.size();
    for (size_t id = 0; id < count; ++id) {
        throwIfCancelled(id, count);
        Outline::Entry& entry = outline.events[id];
        if (entry.call - reader.position() > kMostCallsReadOn) reader.seek(entry.call);
        const replay::RecordedCall* call = reader.next();
        while (call && call->number < entry.call) call = reader.next();
        if (!call || !call->function) continue;
        const Recipe& recipe = recipes.try_emplace(call->function, *call->function).first->second;
        const auto [known, isNew] =
            indexes.try_emplace(briefOf(*call, recipe, printer, kernels), outline.briefs.size());
        if (isNew) outline.briefs.push_back(known->first);
        entry.brief = known->second;
    }
}

}  // namespace gpuscope::inspect
