// `gpuscope doctor`: tries each thing that gpuscope needs of this machine, and says how to get what is missing.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "inspect/doctor/trials.h"

namespace gpuscope::cli {
namespace {

int diagnose(const std::vector<std::string>& chipNames, bool json) {
    constexpr std::string_view kStates[] = {"ok", "absent", "broken"};
    std::vector<const decode::Chip*> chips;
    for (const std::string& name : chipNames) chips.push_back(&decode::virtualChipNamed(name));
    if (chipNames.empty())
        for (const decode::Chip& chip : decode::virtualChips()) chips.push_back(&chip);

    int status = kDone;
    Json list = Json::array();
    for (const inspect::Trial& trial : inspect::trialsFor(chips)) {
        const auto [health, detail, remedy] = trial.run();
        if (health == inspect::Health::Broken) status = kFoundSomething;
        const std::string_view state = kStates[size_t(health)];
        list.push_back({{"subject", trial.subject}, {"state", state}, {"detail", detail}, {"remedy", remedy}});
        if (json) continue;
        fmt::print("{:<7}{:<24}{}\n", state, trial.subject, detail);
        if (!remedy.empty()) fmt::print("{:<31}fix: {}\n", "", remedy);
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
    const Command command = root.subcommand(
        "doctor", "Try the installation, the drivers and each chip, and say how to get what is missing");
    command.option("--gpu", arguments->chips, "Try only this virtual chip; may be repeated").valueName("CHIP");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return diagnose(arguments->chips, arguments->json); });
}

}  // namespace gpuscope::cli
