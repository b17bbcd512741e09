// `gpuscope doctor`: tries each thing that gpuscope needs of this machine, and says how to get what is missing.
#include <fmt/core.h>

#include <functional>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "decode/isa/program.h"
#include "inspect/install_paths.h"
#include "inspect/runs/api_probe.h"

namespace gpuscope::cli {
namespace {

using inspect::ProbedApi;

struct Trial {
    std::string subject;
    std::string remedy;
    bool isNeeded;                     // Else its failure is a limit of the driver, not a broken set-up.
    std::function<std::string()> run;  // Says what it found, or throws.
};

std::string tryInstallation() {
    for (const char* name :
         {"libgpuscope-capture.so", "libgpuscope-capture-drm.so", "libgpuscope-vgpu.so", "gpuscope-replay"}) {
        inspect::privateFile(name);
    }
    return inspect::privateFolder();
}

std::string tryDisassembler() {
    constexpr uint32_t kEndProgram[] = {0xbf810000};
    const decode::Program program = decode::disassemble(decode::chipNamed("polaris10"), kEndProgram);
    return fmt::format("{:08x} is {}", kEndProgram[0], program.instructions.at(0).text);
}

Trial apiTrial(ProbedApi api, const decode::Chip* chip) {
    const bool isGl = api == ProbedApi::OpenGl;
    const char* remedy = "it takes mesa-opencl-icd, with a libclc that has this chip";
    if (!chip) remedy = "install pocl-opencl-icd, or the OpenCL driver of your GPU";
    if (chip && chip->generation < decode::Generation::Evergreen) remedy = "Mesa has no OpenCL before Evergreen";
    if (isGl) remedy = "install libegl-mesa0 and libgl1-mesa-dri";
    return {fmt::format("{} on {}", isGl ? "OpenGL" : "OpenCL", chip ? chip->name : "this machine"), remedy,
            isGl || !chip, [=] {
                const inspect::ProbeResult result = inspect::probeApi(api, chip);
                if (!result.problem.empty()) throw std::runtime_error(result.problem);
                return fmt::format("{}; {}", result.version, result.device);
            }};
}

int diagnose(const std::vector<std::string>& chipNames, bool json) {
    std::vector<Trial> trials = {
        {"installation", "build or install gpuscope again", true, tryInstallation},
        {"LLVM disassembler", "install the libllvm that gpuscope was built with", true, tryDisassembler}};
    std::vector<const decode::Chip*> devices = {nullptr};
    for (const std::string& name : chipNames) devices.push_back(&decode::virtualChipNamed(name));
    if (chipNames.empty()) {
        for (const decode::Chip& chip : decode::virtualChips()) devices.push_back(&chip);
    }
    for (const ProbedApi api : {ProbedApi::OpenGl, ProbedApi::OpenCl}) {
        for (const decode::Chip* chip : devices) trials.push_back(apiTrial(api, chip));
    }

    int status = kDone;
    Json list = Json::array();
    for (const Trial& trial : trials) {
        std::string state = "ok", detail;
        try {
            detail = trial.run();
        } catch (const std::runtime_error& error) {
            state = trial.isNeeded ? "broken" : "absent";
            detail = fmt::format("{} ({})", error.what(), trial.remedy);
            if (trial.isNeeded) status = kFoundSomething;
        }
        list.push_back({{"subject", trial.subject}, {"state", state}, {"detail", detail}});
        if (!json) fmt::print("{:<7}{:<24}{}\n", state, trial.subject, detail);
    }
    if (json) printJson(list);
    return status;
}

}  // namespace

void declareDoctor(const Command& root) {
    struct Arguments {
        std::vector<std::string> chips;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("doctor", "Try the drivers and each virtual chip, and say what is missing");
    command.option("--gpu", arguments->chips, "Try only this virtual chip; may be repeated").valueName("CHIP");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return diagnose(arguments->chips, arguments->json); });
}

}  // namespace gpuscope::cli
