// What the processes of `run --check` tell each other, as lines of files in one folder. None of it is a stored format.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::decode {

constexpr const char* kKernelLogVariable = "GPUSCOPE_VGPU_CHECK";  // Names the folder.
constexpr const char* kLaunchNotesFile = "launches";               // From the OpenCL layer to the device.
constexpr const char* kKernelFindingsFile = "findings";            // From the device to gpuscope.

// What only the API knows of an OpenCL launch. The hardware sees neither names nor the ends of buffers.
struct LaunchNote {
    struct Argument {
        enum class Kind : uint8_t { Value, Buffer, Other };

        Kind kind = Kind::Other;
        std::vector<uint8_t> value;
        uint64_t bufferBytes = 0;
    };

    int process = 0;
    uint64_t number = 0;     // Of the process's launches, from 0.
    bool isRefused = false;  // It takes back the note of that number.
    uint64_t queue = 0;
    std::string kernel;
    std::string sourceFile;  // In the folder; empty when the program has no source.
    std::string buildOptions;
    std::array<uint64_t, 3> globalSize{1, 1, 1};
    std::array<uint64_t, 3> globalOffset{};
    std::vector<Argument> arguments;
};

enum class KernelRule : uint8_t { OutsideBuffer, OutsideLds, UninitialisedLds, LdsRace, DivergentBarrier, MissingWait };

// A work-item at an instruction.
struct KernelPlace {
    int64_t offset = 0;  // From the kernel's first instruction.
    std::string instruction;
    std::array<uint64_t, 3> item{};  // Its global ID.
    std::array<uint32_t, 3> group{};
    uint32_t wave = 0;
    uint32_t lane = 0;
};

struct KernelFinding {
    KernelRule rule{};
    std::string problem;
    std::vector<KernelPlace> places;  // Where it happened, and then the other side of it, if there is one.
    int argument = -1;                // The buffer that was left.
    bool isByDescriptor = false;      // The hardware caught it, which the driver's own shaders rely on.
    uint64_t times = 1;               // How often a wave did it.
};

// The findings of one dispatch.
struct KernelReport {
    LaunchNote launch;           // With no kernel name where there was no note.
    std::vector<uint32_t> code;  // Only with findings.
    std::vector<KernelFinding> findings;
};

constexpr std::string_view nameOf(KernelRule rule) {
    constexpr std::string_view kNames[] = {"outside-buffer", "outside-lds",       "uninitialised-lds",
                                           "lds-race",       "divergent-barrier", "missing-wait"};
    return kNames[size_t(rule)];
}

// Each line ends with a newline.
std::string lineOf(const LaunchNote& note);
std::string lineOf(const KernelReport& report);
LaunchNote parseLaunchNote(std::string_view line);
KernelReport parseKernelReport(std::string_view line);

}  // namespace gpuscope::decode
