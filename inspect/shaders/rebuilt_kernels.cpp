#include "inspect/shaders/rebuilt_kernels.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <mutex>

#include "decode/text.h"
#include "inspect/input_file.h"
#include "replay/confinement/cache_folder.h"

namespace gpuscope::inspect {
namespace {

namespace fs = std::filesystem;
using Build = std::shared_ptr<const CompiledKernels>;

constexpr size_t kMostInMemory = 8, kMostOnDisk = 32;

// A file starts with its key and is named by a few bits of that, so the folder needs no cleaning.
fs::path fileFor(const std::string& key) {
    const fs::path folder = replay::cacheFolder("kernels");
    return folder.empty() ? folder : folder / std::to_string(std::hash<std::string>{}(key) % kMostOnDisk);
}

// Null when there is none, or it is damaged.
Build load(const std::string& key) try {
    const std::string file = readInputFile(fileFor(key));
    std::string_view rest = file;
    if (!decode::text::consume(rest, key)) return nullptr;
    const std::string llvmIr(decode::text::takeUntil(rest, '\0'));
    return std::make_shared<CompiledKernels>(kernelsOfClover(std::string(rest), llvmIr, kProgramName));
} catch (const std::runtime_error&) {
    return nullptr;
}

void store(const std::string& key, const CompiledKernels& built) {
    const fs::path path = fileFor(key), unfinished = fmt::format("{}.{}", path.string(), gettid());
    if (path.empty()) return;
    std::error_code ignored;
    if ((std::ofstream(unfinished, std::ios::binary) << key << built.llvmIr << '\0' << built.elf).flush())
        fs::rename(unfinished, path, ignored);
    fs::remove(unfinished, ignored);
}

bool mayInclude(std::string_view source) {
    return std::ranges::any_of(decode::text::split(source, '\n'), [](std::string_view line) {
        return decode::text::contains(decode::text::after(line, "#"), "include");
    });
}

const decode::Kernel* sameKernelIn(const Build& built, const Shader& launched) {
    if (!built) return nullptr;
    const auto kernel = std::ranges::find(built->object.kernels, launched.name, &decode::Kernel::name);
    return kernel != built->object.kernels.end() && isSameCode(launched.program, kernel->words) ? &*kernel : nullptr;
}

// Most launches are of the program that the one before had.
class RecentBuilds {
public:
    struct Entry {
        std::string key;
        Build build;
        bool isFresh = false;  // From this machine's Mesa as it is now, so building once more would not help.
    };

    Entry find(const std::string& key) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(entries_, key, &Entry::key);
        return found == entries_.end() ? Entry{key} : *found;
    }

    void keep(const Entry& entry) {
        const std::lock_guard lock(mutex_);
        std::erase_if(entries_, [&](const Entry& each) { return each.key == entry.key; });
        if (entries_.size() == kMostInMemory) entries_.pop_front();
        entries_.push_back(entry);
    }

private:
    std::mutex mutex_;
    std::deque<Entry> entries_;
};

}  // namespace

RebuiltKernel rebuiltKernel(const Shader& launched, const std::string& source, const std::string& options) {
    static RecentBuilds recent;
    RecentBuilds::Entry entry =
        recent.find(fmt::format("{} {} {} {}{}", launched.chip.name, options.size(), source.size(), options, source));
    // The key does not cover headers, which may have changed by the next command.
    const bool mayLast = !mayInclude(source);
    if (!entry.build && mayLast) entry.build = load(entry.key);
    const decode::Kernel* kernel = sameKernelIn(entry.build, launched);
    if (!kernel && !entry.isFresh) {
        entry.build =
            std::make_shared<CompiledKernels>(compileWithClover(launched.chip, kProgramName, source, options));
        entry.isFresh = true;
        if (mayLast) store(entry.key, *entry.build);
        kernel = sameKernelIn(entry.build, launched);
    }
    recent.keep(entry);
    if (!kernel) throw std::runtime_error("building it again gave other code");
    return {entry.build, kernel};
}

// What was launched is the kernel's own code up to its last reachable instruction, and perhaps functions after it.
// The literals that the driver relocates are zero or an addend in the object, so only first words are compared.
bool isSameCode(const decode::Program& launched, std::span<const uint32_t> built) {
    size_t compared = 0;
    for (const decode::Instruction& instruction : launched.instructions) {
        const size_t at = instruction.offset / 4;
        if (at >= built.size()) break;
        const std::span words = launched.wordsOf(instruction);
        const bool mayBeRelocated = instruction.encoding.starts_with("SOP");
        const size_t count = std::min(mayBeRelocated ? 1 : words.size(), built.size() - at);
        if (!std::equal(words.begin(), words.begin() + ptrdiff_t(count), &built[at])) return false;
        ++compared;
    }
    return compared > 0;
}

}  // namespace gpuscope::inspect
