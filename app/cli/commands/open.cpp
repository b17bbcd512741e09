// `gpuscope open`, which hands over to the GUI's executable so that no other command loads Qt.
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <optional>

#include "app/cli/command.h"
#include "inspect/install_paths.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::optional<std::string> path, gpu, screenshot, theme, kind, options, mesa;
    std::optional<uint64_t> event;
    std::vector<std::string> panes;
};

int run(const Arguments& arguments) {
    const std::filesystem::path gui = inspect::installPrefix() / inspect::kGuiFile;
    if (!exists(gui)) throw std::runtime_error("the GUI is not installed; 'gpuscope doctor' says how to get it");
    std::vector<std::string> words{gui};
    if (arguments.event) words.push_back(fmt::format("--event={}", *arguments.event));
    for (const auto& [name, value] : {std::pair("gpu", arguments.gpu),
                                      {"screenshot", arguments.screenshot},
                                      {"theme", arguments.theme},
                                      {"as", arguments.kind},
                                      {"options", arguments.options},
                                      {"mesa", arguments.mesa}})
        if (value) words.push_back(fmt::format("--{}={}", name, *value));
    for (const std::string& pane : arguments.panes) words.push_back("--pane=" + pane);
    if (arguments.path) words.insert(words.end(), {"--", *arguments.path});
    std::vector<char*> pointers(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    execv(gui.c_str(), pointers.data());
    throw std::runtime_error(fmt::format("cannot start {}: {}", gui.string(), std::strerror(errno)));
}

}  // namespace

void declareOpen(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("open", "Open a capture, kernel, shader or dump in the GUI");
    command.option("FILE", arguments->path, "With none, the start page");
    command.option("--event", arguments->event, "The event to select (the first frame's last draw)").valueName("N");
    command.option("--gpu", arguments->gpu, "The run or chip to show (the newest run)").valueName("CHIP");
    command.option("--as", arguments->kind, "What the file holds (what its extension says)")
        .oneOf({"capture", "shaders", "packets", "surface"});
    command
        .option("--options", arguments->options,
                "For packets, the ring; for OpenCL C, build options; for a surface, its layout")
        .valueName("TEXT");
    command.option("--mesa", arguments->mesa, "Compile GLSL with the Mesa that is installed under this prefix")
        .valueName("DIR");
    command.option("--screenshot", arguments->screenshot, "Draw the window to this new file and exit; needs no display")
        .valueName("PNG");
    command.option("--pane", arguments->panes, "Bring this pane to the front; may be repeated").valueName("NAME");
    command.option("--theme", arguments->theme, "The colours (those last chosen)").oneOf({"dark", "light"});
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
