// Detiling and retiling against memcpy of the same bytes, for each distinct layout of the virtual chips.
//
// Usage: tiling_bench [--all] [--threads N] [--vector BYTES] [--only TEXT]
// Each figure is the best of several runs, which alternate with memcpy's. Both write memory that is already mapped.
// With one thread the clock is the thread's CPU time, which a busy machine disturbs less.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <memory>
#include <set>

#include "decode/tiling/copy.h"
#include "decode/tiling/swizzle_modes.h"

namespace {

using namespace gpuscope::decode;

constexpr size_t kBufferBytes = 256 << 20;

struct Case {
    std::string name;
    Level level;
};

// 4096x4096 elements, or as many in slices or samples.
std::vector<Surface> shapes(bool all) {
    if (!all) return {{.width = 4096, .height = 4096}};
    std::vector<Surface> list;
    for (uint32_t bytes = 1; bytes <= 16; bytes *= 2) {
        list.push_back({.bytesPerElement = bytes, .width = 4096, .height = 4096});
        list.push_back(
            {.type = SurfaceType::Volume, .bytesPerElement = bytes, .width = 512, .height = 512, .depth = 64});
        list.push_back({.bytesPerElement = bytes, .width = 2048, .height = 1024, .samples = 8});
    }
    return list;
}

std::vector<Surface> inEveryMode(const Chip& chip, Surface surface) {
    std::vector<Surface> list;
    if (chip.generation >= Generation::Gfx9) {
        for (const uint32_t mode : swizzleModesOf(chip.generation)) list.emplace_back(surface).swizzleMode = mode;
    } else if (chip.generation >= Generation::Gfx6) {
        for (uint32_t index = 0; index < 31; ++index) list.emplace_back(surface).tileIndex = index;
    } else {
        for (const ArrayMode mode : {ArrayMode::LinearAligned, ArrayMode::Thin1d, ArrayMode::Thin2d})
            for (const MicroMode order : {MicroMode::Display, MicroMode::Thin, MicroMode::Depth})
                list.emplace_back(surface).tile = {
                    .arrayMode = mode, .microMode = order, .bankHeight = 4, .macroAspect = 2};
    }
    return list;
}

std::vector<Case> distinctCases(bool all) {
    std::vector<Case> cases;
    std::set<std::string> seen;
    for (const Surface& shape : shapes(all)) {
        for (const Chip& chip : virtualChips()) {
            for (const Surface& surface : inEveryMode(chip, shape)) {
                try {
                    const Level level = layoutOf(chip, surface).levels[0];
                    const std::string size = fmt::format("{}x{}x{} {}B {}x", shape.width, shape.height, shape.depth,
                                                         shape.bytesPerElement, shape.samples);
                    // Thick blocks are for volumes: with one slice they are mostly padding.
                    if (level.block.depth > shape.depth) continue;
                    if (seen.insert(size + formatEquation(level.equation) + formatEquation(level.split)).second)
                        cases.push_back(
                            {fmt::format("{} {}{} {}", chip.name, level.mode,
                                         surface.tileIndex ? fmt::format("[{}]", *surface.tileIndex) : "", size),
                             level});
                } catch (const std::runtime_error&) {
                    // The chip has no such surface.
                }
            }
        }
    }
    return cases;
}

template <class Work>
double secondsOf(clockid_t clock, const Work& work) {
    timespec start{};
    timespec end{};
    clock_gettime(clock, &start);
    work();
    clock_gettime(clock, &end);
    return double(end.tv_sec - start.tv_sec) + double(end.tv_nsec - start.tv_nsec) / 1e9;
}

struct alignas(4096) Buffer {
    std::byte bytes[kBufferBytes];
};

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto valueOf = [&](std::string_view name, const char* otherwise) {
        const auto found = std::ranges::find(arguments, name);
        return found + 1 < arguments.end() ? found[1] : otherwise;
    };
    const CopyLimits limits{unsigned(std::stoul(valueOf("--threads", "0"))),
                            unsigned(std::stoul(valueOf("--vector", "64")))};
    const clockid_t clock = limits.threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    const auto tiled = std::make_unique<Buffer>();
    const auto linear = std::make_unique<Buffer>();
    std::vector<std::pair<double, std::string>> ratios;
    fmt::print("{:56} {:>11} {:>8} {:>8}\n", "layout", "memcpy GB/s", "detile", "retile");
    for (const Case& one : distinctCases(std::ranges::count(arguments, "--all") > 0)) {
        if (one.name.find(valueOf("--only", "")) == std::string::npos) continue;
        const std::span picture(linear->bytes, one.level.linearBytes());
        double plain = 1e9;
        double detiled = 1e9;
        double retiled = 1e9;
        for (int run = 0; run < 5; ++run) {
            plain =
                std::min(plain, secondsOf(clock, [&] { std::memcpy(picture.data(), tiled->bytes, picture.size()); }));
            detiled = std::min(detiled, secondsOf(clock, [&] { detile(one.level, tiled->bytes, picture, limits); }));
            retiled = std::min(retiled, secondsOf(clock, [&] { retile(one.level, picture, tiled->bytes, limits); }));
        }
        fmt::print("{:56} {:11.1f} {:8.2f} {:8.2f}\n", one.name, double(picture.size()) / plain / 1e9, plain / detiled,
                   plain / retiled);
        ratios.emplace_back(plain / detiled, one.name);
    }
    if (ratios.empty()) return 2;
    std::ranges::sort(ratios);
    fmt::print("{} layouts; detiling relative to memcpy: median {:.2f}, lowest {:.2f} ({})\n", ratios.size(),
               ratios[ratios.size() / 2].first, ratios[0].first, ratios[0].second);
}
