// `gpuscope chips`: the virtual chips, or every chip that the decoders know.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "decode/chips/chip.h"

namespace gpuscope::cli {
namespace {

const char* kernelDriver(const decode::Chip& chip) { return chip.usesAmdgpu() ? "amdgpu" : "radeon"; }

Json toJson(const decode::Chip& chip) {
    Json json = {{"name", chip.name},
                 {"llvm", chip.llvmName},
                 {"generation", generationName(chip.generation)},
                 {"product", chip.product},
                 {"virtual", chip.isVirtual}};
    if (chip.isVirtual) {
        json.update({{"kernel_driver", kernelDriver(chip)},
                     {"pci_id", chip.board.pciId},
                     {"compute_units", chip.cores.computeUnits},
                     {"vram_mib", chip.board.vramMib}});
    }
    return json;
}

void printTable(std::span<const decode::Chip> chips) {
    Table table({"Chip", "LLVM", "Generation", "For example", "Virtual board"});
    for (const decode::Chip& chip : chips) {
        const std::string board = fmt::format("{}, {} {}, {} MiB", kernelDriver(chip), chip.cores.computeUnits,
                                              chip.usesAmdgpu() ? "CUs" : "SIMDs", chip.board.vramMib);
        table.add({std::string(chip.name), std::string(chip.llvmName), std::string(generationName(chip.generation)),
                   std::string(chip.product), chip.isVirtual ? board : "none"});
    }
    table.print();
}

}  // namespace

void declareChips(const Command& root) {
    struct Arguments {
        bool all = false;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("chips", "List the virtual chips");
    command.flag("--all", arguments->all, "Also list the chips that can only be decoded");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] {
        const auto chips = arguments->all ? decode::allChips() : decode::virtualChips();
        if (!arguments->json) {
            printTable(chips);
            return kDone;
        }
        Json list = Json::array();
        for (const decode::Chip& chip : chips) list.push_back(toJson(chip));
        printJson(list);
        return kDone;
    });
}

}  // namespace gpuscope::cli
