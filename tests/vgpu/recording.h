// Records a real program's streams on a virtual chip, for a test to look at.
#pragma once

#include <fcntl.h>

#include "capture/recorder/file_descriptor.h"
#include "inspect/runs/record_run.h"
#include "inspect/runs/run_data.h"
#include "tests/support/files.h"

namespace gpuscope::test {

inline const std::vector<std::string> kVirtualChipNames = {"rv770",     "juniper", "cayman", "pitcairn", "hawaii",
                                                           "polaris10", "vega10",  "navi10", "navi21",   "navi31"};

inline std::vector<std::string> shaderRunner(const std::string& script) {
    return {kPiglit + "/bin/shader_runner", script, "-auto", "-fbo"};
}

struct Recording {
    Recording(std::string_view chip, std::vector<std::string> command) {
        const capture::FileDescriptor out(open(folder.write("out", "").c_str(), O_WRONLY | O_CLOEXEC));
        capture::Launch launch{std::move(command),
                               {{"PIGLIT_PLATFORM", "surfaceless_egl"}, {"PIGLIT_SOURCE_DIR", kPiglit}},
                               {{1, out.get()}}};
        inspect::useVirtualChip(launch, decode::chipNamed(chip), inspect::Unexecutable::IsSkipped);
        recorded.run = file->addRun({.name = std::string(chip), .chip = std::string(chip)});
        recorded.status = inspect::recordDriver(*file, recorded.run, launch);
        if (!recorded.status.signal) file->markComplete(recorded.run);
        data.emplace(*file, recorded.run);
    }

    std::string output() const { return readFile(folder.path("out")); }

    TempFolder folder;
    std::unique_ptr<storage::CaptureFile> file = storage::CaptureFile::create(folder.path("a.gscope"));
    inspect::RecordedRun recorded{};
    std::optional<inspect::RunData> data;
};

}  // namespace gpuscope::test
